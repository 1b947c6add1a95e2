#include "sim/world/universe.hpp"

#include <fmt/core.h>

namespace reprise::sim {

void Universe::fail(Failure::Kind kind, std::string_view what) {
  if (kind == Failure::Kind::invariant) abandoned = true;
  if (failure) return;
  const double seconds = std::chrono::duration<double>{timeline.now()}.count();
  failure.emplace(kind, fmt::format("seed {}, at {:.3f}s: {}", options.seed, seconds, what));
}

}  // namespace reprise::sim
