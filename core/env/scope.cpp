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
  constexpr std::size_t most_at_once = 16;
  Result<void> outcome;
  std::size_t next = 0;
  const auto work = [&] {
    while (next < count && outcome) {
      Result<void> done = job(next++);
      if (outcome) outcome = std::move(done);
    }
  };
  Scope others{env};
  for (std::size_t i = 1; i < std::min(count, most_at_once); ++i) others.spawn(work);
  work();
  others.join();
  return outcome;
}

}  // namespace reprise
