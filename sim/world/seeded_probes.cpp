#include "sim/world/seeded_probes.hpp"

#include <algorithm>
#include <array>

namespace reprise::sim {

void SeededProbes::reached(std::string_view branch) {
  auto found = counts_.find(branch);
  if (found == counts_.end()) found = counts_.emplace(branch, 0).first;
  ++found->second;
}

bool SeededProbes::takes(std::string_view turn) {
  Turn& offered = turn_named(turn);
  // The first offers have better odds, or a turn that is seldom offered would hardly ever be taken.
  const std::uint64_t one_in = std::min(offered.one_in, 1 + offered.offers++ / 4);
  if (one_in == 0 || !offered.random.one_in(one_in)) return false;
  reached(turn);
  return true;
}

void SeededProbes::always_take(std::string_view turn) {
  turn_named(turn).one_in = 1;
}

std::uint64_t SeededProbes::count(std::string_view name) const {
  const auto found = counts_.find(name);
  return found == counts_.end() ? 0 : found->second;
}

SeededProbes::Turn& SeededProbes::turn_named(std::string_view name) {
  if (const auto found = turns_.find(name); found != turns_.end()) return found->second;
  constexpr std::array<std::uint64_t, 6> odds{0, 0, 0, 4, 16, 64};
  Turn turn{.random = {seed_, "turn/" + std::string{name}}};
  if (rare_turns_) turn.one_in = odds.at(turn.random.below(odds.size()));
  return turns_.emplace(name, turn).first->second;
}

}  // namespace reprise::sim
