#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/scenario/section.hpp"

namespace reprise::sim {

inline constexpr Duration longest_run = std::chrono::hours{24};
inline constexpr std::size_t most_tables = 100;

// Fills in the scenario's plan, and adds to its notices.
void read_plan(const Section& root, Scenario& scenario);
void read_clients(const Section& root, Plan& plan);
AppPlan read_app(const Section& root, AppKind kind);
// Also sets the producers and the brokers up for the app.
void read_checks(const Section& root, Plan& plan);
Fault read_fault(const Section& section, Scenario& scenario);

Result<FaultKind> find_fault(std::string_view name);
// The name of one of the plan's topics. Left out, that of the first.
std::string read_topic_name(const Section& section, const Plan& plan,
                            std::string_view key = "topic");
using SettingCheck = Result<void> (*)(std::string_view name, std::string_view value);
SettingValues read_config(const Section& section, std::string_view key, SettingCheck check);
SettingValues read_topic_config(const Section& section, std::vector<std::string>& notices);

}  // namespace reprise::sim
