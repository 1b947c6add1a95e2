#include "sim/world/link.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace reprise::sim {

using namespace std::chrono_literals;

Link::Link(std::uint64_t seed, const Host& from, const Host& to)
    : from_(from),
      to_(to),
      id_(scramble(stable_hash(from.name)) ^ stable_hash(to.name)),
      random_(seed, fmt::format("link/{}/{}", from.name, to.name)),
      latency_(&from == &to ? Duration{10us} : random_.duration(50us, 500us)) {}

Duration Link::draw_delay() {
  const Duration jitter = random_.one_in(64) ? Duration{10ms} : latency_;
  return latency_ + random_.duration(0ns, jitter);
}

void Link::stall_until(Duration time) {
  stalled_until_ = std::max(stalled_until_, time);
}

Duration Link::stalled_until() const {
  return std::max({stalled_until_, from_.stalled_until, to_.stalled_until});
}

}  // namespace reprise::sim
