#include <reprise/context.hpp>

#include "core/env/wait.hpp"
#include "net/api/executor.hpp"

namespace reprise::inline v1 {

Context::Context(std::shared_ptr<Executor> executor, Properties defaults)
    : executor_(std::move(executor)), defaults_(std::move(defaults)) {}

void Context::sleep_for(std::chrono::nanoseconds duration) const {
  const Duration bounded = std::min<Duration>(duration, std::chrono::years{100});
  executor_->run([&](const Env& env) { reprise::sleep_for(env, bounded); });
}

std::chrono::nanoseconds Context::steady_time() const {
  return executor_->ask([](const Env& env) { return env.clock.now().time_since_epoch(); });
}

std::chrono::system_clock::time_point Context::wall_time() const {
  const Timestamp now = executor_->ask([](const Env& env) { return env.clock.wall(); });
  return std::chrono::system_clock::time_point{std::chrono::milliseconds{now.value}};
}

}  // namespace reprise::inline v1
