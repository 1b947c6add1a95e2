#include "core/fiber/scheduler.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include <fmt/core.h>

#include "core/base/invariant.hpp"
#include "core/fiber/fiber.hpp"

namespace reprise {
namespace {

// The scheduler whose task has the thread, if any has.
thread_local Scheduler* running_scheduler = nullptr;

void run_to_end(const std::function<void()>& body) {
  try {
    body();
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& error) {
    invariant_failed(fmt::format("a task threw: {}", error.what()));
  }
}

}  // namespace

class Scheduler::FiberTask final : public Task {
 public:
  FiberTask(Scheduler& scheduler, std::function<void()> body)
      : fiber([body = std::move(body)] { run_to_end(body); }), scheduler_(scheduler) {}

  void wake() override {
    if (std::exchange(queued, true)) return;
    scheduler_.ready_.push_back(this);
    if (scheduler_.ready_.size() == 1 && scheduler_.hooks_.on_ready) scheduler_.hooks_.on_ready();
  }

  void cancel() override {
    cancelled_ = true;
    wake();
  }

  bool cancelled() const override { return cancelled_ || scheduler_.cancelled_; }

  Fiber fiber;
  std::list<FiberTask>::iterator place;
  bool queued = false;

 private:
  Scheduler& scheduler_;
  bool cancelled_ = false;
};

Scheduler::Scheduler(Hooks hooks) : hooks_(std::move(hooks)) {}

Scheduler::~Scheduler() = default;

Task& Scheduler::spawn(std::function<void()> body) {
  const auto place = tasks_.emplace(tasks_.end(), *this, std::move(body));
  place->place = place;
  place->wake();
  return *place;
}

Task& Scheduler::current() {
  invariant(current_ != nullptr, "only a task of this process waits");
  return *current_;
}

void Scheduler::park() {
  const Task& task = current();
  if (!task.cancelled()) Fiber::suspend();
  if (task.cancelled()) throw Cancelled{};
}

void Scheduler::park_uncancellable() {
  invariant(current_ != nullptr, "only a task of this process waits");
  Fiber::suspend();
}

std::size_t Scheduler::task_count() const {
  return tasks_.size();
}

void Scheduler::resume(std::size_t index) {
  invariant(index < ready_.size(), "only a ready task runs");
  FiberTask& task = *ready_[index];
  if (index == 0) {
    ready_.pop_front();  // Far cheaper than erase().
  } else {
    ready_.erase(ready_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  task.queued = false;

  current_ = &task;
  running_scheduler = this;
  task.fiber.resume();
  running_scheduler = nullptr;
  current_ = nullptr;

  if (!task.fiber.ended()) return;
  if (task.queued) std::erase(ready_, &task);
  tasks_.erase(task.place);
}

void Scheduler::cancel_all() {
  cancelled_ = true;
  for (FiberTask& task : tasks_) task.wake();
}

void Scheduler::abandon_current(const std::string& what) {
  if (!hooks_.on_failure) return;
  hooks_.on_failure(what);
  for (;;) Fiber::suspend();
}

void invariant_failed(std::string_view what, std::source_location where) {
  std::string_view file = where.file_name();
  file.remove_prefix(file.rfind('/') + 1);
  const std::string message = fmt::format("{}:{}: invariant failed: {}", file, where.line(), what);
  if (running_scheduler != nullptr) running_scheduler->abandon_current(message);
  fmt::print(stderr, "reprise: {}\n", message);
  std::abort();
}

}  // namespace reprise
