#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "core/base/ids.hpp"
#include "core/env/tasks.hpp"

namespace reprise {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::time_point<class Clock, Duration>;

class Clock {
 public:
  struct Timer {
    Instant due;
    std::uint64_t serial = 0;

    auto operator<=>(const Timer&) const = default;
  };

  virtual ~Clock() = default;

  // Never goes back, and means nothing to another node or after a restart.
  virtual Instant now() const = 0;
  // May jump either way.
  virtual Timestamp wall() const = 0;

  // Wakes the task once now() has reached `due`.
  virtual Timer wake_at(Instant due, Task& task) = 0;
  // Harmless if the timer has fired.
  virtual void cancel(Timer timer) = 0;

  // Settings spell "never" as 2^63-1 ms, which must not overflow.
  Instant after(std::chrono::milliseconds delay) const {
    constexpr std::chrono::milliseconds century = std::chrono::years{100};
    return now() + std::clamp(delay, std::chrono::milliseconds{0}, century);
  }
};

}  // namespace reprise
