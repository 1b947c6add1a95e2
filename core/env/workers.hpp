#pragma once

#include <functional>

#include "core/env/future.hpp"

namespace reprise {

// Pure computation, away from the logic thread. See offload() in wait.hpp.
class Workers {
 public:
  virtual ~Workers() = default;

  // The job may outlive its caller, so it owns all that it touches, and uses nothing of the Env.
  virtual Future<void> run(std::function<void()> job) = 0;
};

}  // namespace reprise
