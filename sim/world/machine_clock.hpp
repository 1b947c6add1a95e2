#pragma once

#include <cstdint>
#include <functional>
#include <list>

#include "sim/world/remedy.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

struct Skew {
  double rate = 1;    // Of both clocks: so many of their seconds pass in a true one.
  Duration offset{};  // Of the wall clock alone.
};

// A machine's two clocks, as functions of the world's time.
class MachineClock {
 public:
  static constexpr double least_rate = 0.1;
  static constexpr double most_rate = 10;

  MachineClock(Timeline& timeline, std::function<void()> on_new_rate)
      : timeline_(timeline), on_new_rate_(std::move(on_new_rate)) {}

  // Since the world began. It never goes back, nor jumps.
  Duration elapsed() const;
  // The world's time at which elapsed() gets there at its present rate; or, for a moment that is
  // many years off, some time before that.
  Duration time_of(Duration moment) const;
  Timestamp wall() const;
  // How far the wall clock is ahead of the truth.
  Duration wall_error() const;

  // Skews add up. When one ends, the wall clock steps back by all that it had gained from it.
  Remedy skew(Skew skew);

 private:
  struct Active {
    Duration began;
    std::int64_t gain;  // In millionths.
    Duration offset;
  };

  void change_rate();

  Timeline& timeline_;
  std::function<void()> on_new_rate_;
  std::list<Active> skews_;
  std::int64_t rate_ = 1'000'000;  // In millionths,
  Duration rate_since_{};          // from this time of the world,
  Duration elapsed_before_{};      // by when so much had elapsed.
};

}  // namespace reprise::sim
