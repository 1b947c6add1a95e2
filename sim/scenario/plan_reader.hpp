#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/scenario/section.hpp"

namespace reprise::sim {

inline constexpr Duration longest_run = std::chrono::hours{24};

// Fills in the scenario's plan, and adds to its notices.
void read_plan(const Section& root, Scenario& scenario);
Fault read_fault(const Section& section, Scenario& scenario);

Result<FaultKind> find_fault(std::string_view name);
// The name of one of the plan's topics. Left out, that of the first.
std::string read_topic_name(const Section& section, const Plan& plan);
SettingValues read_topic_config(const Section& section, std::vector<std::string>& notices);

}  // namespace reprise::sim
