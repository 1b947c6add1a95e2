#include "core/replica/headroom.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise {

std::int64_t Headroom::reserve() const {
  constexpr std::int64_t largest_by_default = std::int64_t{1} << 30;
  return given_reserve_.value_or(std::min(space_.total / 10, largest_by_default));
}

std::int64_t Headroom::largest_copy() const {
  if (space_.total == 0 || reserve() == 0) return std::numeric_limits<std::int64_t>::max();
  return std::max<std::int64_t>(estimate() / 8, 1);
}

void Headroom::charge(std::uint64_t bytes) {
  charged_ += static_cast<std::int64_t>(bytes);
  review();
  if (wants_measuring()) measuring_wanted_.notify();
}

// A small write is stored twice, once in the journal, and other programs write too. So the disk is
// measured again when a quarter of the way to the reserve seems to be gone.
void Headroom::on_measured(const DiskSpace& space) {
  space_ = space;
  charged_ -= std::exchange(charged_before_, 0);
  trusted_ = std::max(space.free - reserve(), reserve() / 2) / 4;
  review();
}

std::int64_t Headroom::estimate() const {
  return std::max<std::int64_t>(space_.free - charged_, 0);
}

// Some file systems tell no size at all.
void Headroom::review() {
  if (space_.total == 0) return;
  producers_.review(estimate(), reserve());
  copies_.review(estimate(), reserve() / 2);
}

// It opens only with some room to spare, or every checkpoint would swing it.
void Headroom::Gate::review(std::int64_t free, std::int64_t least) {
  const std::int64_t spare = is_shut ? least / 8 : 0;
  is_shut = free - spare < least;
}

void measure(const Env& env, const std::string& folder, Headroom& headroom) {
  headroom.begin_measuring();
  const Result<DiskSpace> space = await(env, env.disk.space(folder));
  if (!space) env.log.debug("{}", space.error().message);
  headroom.on_measured(space ? *space : headroom.space());
}

void keep_measuring(const Env& env, const std::string& folder, Headroom& headroom) {
  constexpr std::chrono::seconds interval{1};
  for (bool was_short = false;;) {
    const bool is_short = !headroom.admits_producers();
    if (is_short && !was_short) {
      env.log.warning(
          "{} is nearly full, with {} bytes free and a reserve of {}; producers are refused until "
          "there is room",
          folder, headroom.space().free, headroom.reserve());
    } else if (was_short && !is_short) {
      env.probes.reached("a nearly full disk has room again");
      env.log.info("{} has room again, with {} bytes free", folder, headroom.space().free);
    }
    was_short = is_short;
    wait_until(env, headroom.measuring_wanted(), env.clock.after(interval),
               [&] { return headroom.wants_measuring(); });
    measure(env, folder, headroom);
  }
}

}  // namespace reprise
