#pragma once

#include <vector>

#include "sim/check/anomaly.hpp"

namespace reprise::sim {

// The anomaly's moments, and among them the few events of the history that best explain it.
std::vector<Event> tell_story(const Anomaly& anomaly, const History& history);

}  // namespace reprise::sim
