#pragma once

#include <string_view>
#include <vector>

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// All that a [[fault]] of this kind may hold.
std::vector<std::string_view> keys_of(FaultKind kind);

// The key that narrows an event down: "api". Empty if it has none.
std::string_view subject_key_of(EventKind event);

}  // namespace reprise::sim
