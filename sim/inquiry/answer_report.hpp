#pragma once

#include <functional>
#include <string>

#include "sim/inquiry/inquiry.hpp"

namespace reprise::sim {

// "power-cut-all-lost.toml"
std::string file_name_of(const ClassAnswer& answer, const Counterexample& counterexample);

// From the name of a counterexample's file to the command that plays it.
using ReplayOf = std::function<std::string(const std::string&)>;

std::string answer_as_text(const Answer& answer, const ReplayOf& replay_of);
std::string answer_as_json(const Answer& answer, const ReplayOf& replay_of);

}  // namespace reprise::sim
