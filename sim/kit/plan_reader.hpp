// A Plan is a scenario in other words, and is read as one. Errors are std::invalid_argument.
#pragma once

#include <span>

#include <reprise/cluster.hpp>

#include "sim/scenario/scenario.hpp"

namespace reprise::testkit {

sim::Scenario scenario_of(const Plan& plan, bool has_program);
sim::Fault fault_of(const Fault& fault, const sim::Scenario& scenario,
                    std::span<const sim::TopicPlan> present_topics);

}  // namespace reprise::testkit
