#include "sim/world/machine_clock.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::sim {
namespace {

constexpr std::int64_t million = 1'000'000;

// In whole numbers, so that every compiler gets the same result, and without overflow.
Duration scaled(Duration time, std::int64_t times, std::int64_t per) {
  return times == per ? time : time / per * times + time % per * times / per;
}

std::int64_t in_millionths(double rate) {
  return std::llround(rate * million);
}

}  // namespace

Duration MachineClock::elapsed() const {
  return elapsed_before_ + scaled(timeline_.now() - rate_since_, rate_, million);
}

Duration MachineClock::time_of(Duration moment) const {
  const Duration ahead = std::clamp<Duration>(moment - elapsed_before_, {}, std::chrono::years{10});
  const Duration wait = scaled(ahead, million, rate_);
  const bool was_rounded_down = scaled(wait, rate_, million) < ahead;
  return rate_since_ + wait + Duration{was_rounded_down ? 1 : 0};
}

Timestamp MachineClock::wall() const {
  const auto time = std::chrono::floor<std::chrono::milliseconds>(timeline_.now() + wall_error());
  return {timeline_.origin.value + time.count()};
}

Duration MachineClock::wall_error() const {
  Duration error{};
  for (const Active& skew : skews_) {
    error += skew.offset + scaled(timeline_.now() - skew.began, skew.gain, million);
  }
  return error;
}

Remedy MachineClock::skew(Skew skew) {
  const Active active{timeline_.now(), in_millionths(skew.rate) - million, skew.offset};
  timeline_.record("skew", active.gain, active.offset.count());
  const auto added = skews_.insert(skews_.end(), active);
  change_rate();
  return [this, added] {
    timeline_.record("unskew");
    skews_.erase(added);
    change_rate();
  };
}

void MachineClock::change_rate() {
  elapsed_before_ = elapsed();
  rate_since_ = timeline_.now();
  rate_ = million;
  for (const Active& skew : skews_) rate_ += skew.gain;
  rate_ = std::clamp(rate_, in_millionths(least_rate), in_millionths(most_rate));
  on_new_rate_();
}

}  // namespace reprise::sim
