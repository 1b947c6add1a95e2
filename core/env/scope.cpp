#include "core/env/scope.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Takes the body, so that what it captured is gone before its scope hears that it has ended.
void run_unless_cancelled(const Task& task, std::function<void()>& body) {
  const std::function<void()> owned = std::exchange(body, nullptr);
  try {
    if (!task.cancelled()) owned();
  } catch (const Cancelled&) {
    return;
  }
}

// Each worker calls in the next as it begins. So jobs that never wait cost one task, however many.
class Crew {
 public:
  using Job = std::function<Result<void>(std::size_t)>;

  Crew(const Env& env, std::size_t count, const Job& job)
      : count_(count), job_(job), others_(env) {}

  Result<void> run() {
    work();
    others_.join();
    return outcome_;
  }

 private:
  static constexpr std::size_t most_at_once = 16;

  void work() {
    if (next_ + 1 < count_ && outcome_ && ++workers_ < most_at_once) {
      others_.spawn([this] { work(); });
    }
    while (next_ < count_ && outcome_) {
      Result<void> done = job_(next_++);
      if (outcome_) outcome_ = std::move(done);
    }
  }

  const std::size_t count_;
  const Job& job_;
  std::size_t next_ = 0;
  std::size_t workers_ = 0;
  Result<void> outcome_;
  Scope others_;
};

}  // namespace

void Scope::spawn(std::function<void()> body) {
  const auto place = running_.emplace(running_.end());
  *place = &env_.tasks.spawn([this, place, body = std::move(body)]() mutable {
    run_unless_cancelled(**place, body);
    running_.erase(place);
    task_ended_.notify();
  });
  if (stopping_) (*place)->cancel();
}

void Scope::join() {
  wait(env_, task_ended_, [&] { return running_.empty(); });
}

void Scope::stop() {
  if (running_.empty()) return;
  stopping_ = true;
  for (Task* task : running_) task->cancel();
  const Watch watch{task_ended_, env_.tasks.current()};
  while (!running_.empty()) env_.tasks.park_uncancellable();
  stopping_ = false;
}

Result<void> run_concurrently(const Env& env, std::size_t count,
                              const std::function<Result<void>(std::size_t)>& job) {
  if (count == 0) return {};
  if (count == 1) return job(0);
  return Crew{env, count, job}.run();
}

}  // namespace reprise
