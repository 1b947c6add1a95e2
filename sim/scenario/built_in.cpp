#include <algorithm>

#include "sim/scenario/scenario.hpp"

namespace reprise::sim {
namespace {

constexpr BuiltInScenario embedded_scenarios[] = {
#include "built_in_scenarios.inc"
};

}  // namespace

std::span<const BuiltInScenario> built_in_scenarios() {
  return embedded_scenarios;
}

const BuiltInScenario* find_built_in(std::string_view name) {
  const auto* found = std::ranges::find(embedded_scenarios, name, &BuiltInScenario::name);
  return found == std::end(embedded_scenarios) ? nullptr : found;
}

}  // namespace reprise::sim
