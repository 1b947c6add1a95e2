#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace reprise::sim {

// Every name that core and net give to Probes::reached() or takes(), sorted.
std::span<const std::string_view> named_branches();

// Some lines that list the others, or nothing if there are none.
std::string tell_unreached(const std::set<std::string>& reached);

}  // namespace reprise::sim
