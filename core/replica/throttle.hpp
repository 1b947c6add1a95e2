#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/env/clock.hpp"

namespace reprise {

// Holds a flow of bytes to a rate. A batch cannot be split, so it may be overdrawn, and then allows
// nothing until that is made up for. It saves up for one second at most.
class Throttle {
 public:
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  void set_rate(std::optional<std::int64_t> bytes_per_second, Instant now) {
    if (bytes_per_second == rate_) return;
    rate_ = bytes_per_second;
    balance_ = 0;
    as_of_ = now;
  }

  std::int64_t allowance(Instant now) {
    if (!rate_) return unlimited;
    constexpr double most_bytes = 1e18;
    const double rate = std::min(static_cast<double>(*rate_), most_bytes);
    const std::chrono::duration<double> elapsed = now - as_of_;
    const double earned = rate * elapsed.count();
    balance_ = std::min(balance_ + earned, rate);
    as_of_ = now;
    return static_cast<std::int64_t>(std::max(balance_, 0.0));
  }

  void charge(std::size_t bytes) { balance_ -= static_cast<double>(bytes); }

 private:
  std::optional<std::int64_t> rate_;
  double balance_ = 0;
  Instant as_of_;
};

}  // namespace reprise
