// Every way in which a task waits. Any state may have changed by the time one of these returns,
// and each throws Cancelled if it has to park a cancelled task.
#pragma once

#include <memory>
#include <optional>

#include "core/env/env.hpp"

namespace reprise {

// While this lives, the current task is woken at the deadline.
class Alarm {
 public:
  Alarm(const Env& env, Instant deadline)
      : clock_(env.clock), timer_(clock_.wake_at(deadline, env.tasks.current())) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() { clock_.cancel(timer_); }

 private:
  Clock& clock_;
  Clock::Timer timer_;
};

void sleep_until(const Env& env, Instant deadline);
void sleep_for(const Env& env, Duration duration);

// Lets the other tasks run.
void yield(const Env& env);

void wait(const Env& env, Signal& signal, std::predicate auto holds) {
  if (holds()) return;
  const Watch watch{signal, env.tasks.current()};
  while (!holds()) env.tasks.park();
}

// Returns whether the condition holds.
bool wait_until(const Env& env, Signal& signal, Instant deadline, std::predicate auto holds) {
  if (holds()) return true;
  const Alarm alarm{env, deadline};
  wait(env, signal, [&] { return holds() || env.clock.now() >= deadline; });
  return holds();
}

template <class T>
Result<T> await(const Env& env, Future<T> future) {
  if (!future.ready()) wait(env, future.completion(), [&] { return future.ready(); });
  return future.take();
}

// Gives up with request_timed_out. The operation itself goes on.
template <class T>
Result<T> await_until(const Env& env, Future<T> future, Instant deadline) {
  const auto ready = [&] { return future.ready(); };
  if (ready() || wait_until(env, future.completion(), deadline, ready)) return future.take();
  return Error{ErrorCode::request_timed_out, "timed out"};
}

// Returns what `job` returns, computed away from the logic thread. It must capture by value.
template <std::invocable Job>
std::invoke_result_t<Job> offload(const Env& env, Job job) {
  auto answer = std::make_shared<std::optional<std::invoke_result_t<Job>>>();
  await(env, env.workers.run([answer, job = std::move(job)] { answer->emplace(job()); })).value();
  return std::move(**answer);
}

}  // namespace reprise
