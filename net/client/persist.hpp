#pragma once

#include <chrono>

#include "core/env/wait.hpp"

namespace reprise::client {

// Repeats `attempt`, which returns a Result, until it succeeds, is refused for good, or has had its
// time.
auto persist(const Env& env, Instant deadline, std::invocable auto attempt) {
  while (true) {
    auto result = attempt();
    if (!is_retriable(result.code()) || env.clock.now() >= deadline) return result;
    sleep_for(env, std::chrono::milliseconds{100});
  }
}

auto persist(const Env& env, std::invocable auto attempt) {
  return persist(env, Instant::max(), attempt);
}

}  // namespace reprise::client
