// The kinds of incident that an inquiry tries. A seed draws when one strikes and how long it lasts,
// on the scale of the timeouts that the brokers have.
#pragma once

#include <span>

#include "sim/inquiry/question.hpp"
#include "sim/scenario/scenario.hpp"

namespace reprise::sim {

class Incident;

struct FaultClass {
  std::string_view name;
  std::string_view meaning;
  void (Incident::*draw)();
};

std::span<const FaultClass> fault_classes();

Scenario draw_incident(const FaultClass& fault_class, const Model& model, std::uint64_t seed);

}  // namespace reprise::sim
