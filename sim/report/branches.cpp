#include "sim/report/branches.hpp"

#include <fmt/core.h>

namespace reprise::sim {
namespace {

constexpr std::string_view branch_names[] = {
#include "branch_names.inc"
};

}  // namespace

std::span<const std::string_view> named_branches() {
  return branch_names;
}

std::string tell_unreached(const std::set<std::string>& reached) {
  std::size_t count = 0;
  std::string lines;
  for (const std::string_view name : branch_names) {
    if (reached.contains(std::string{name})) continue;
    ++count;
    lines += fmt::format("  {}\n", name);
  }
  if (count == 0) return "";
  return fmt::format("no run reached {} of the {} named branches:\n{}", count,
                     std::size(branch_names), lines);
}

}  // namespace reprise::sim
