#pragma once

#include <functional>

#include "core/env/env.hpp"

namespace reprise::client {

// Runs `job` in a task of its own, which is cancelled at the deadline. Returns whether it finished.
bool run_until(const Env& env, Instant deadline, const std::function<void()>& job);

}  // namespace reprise::client
