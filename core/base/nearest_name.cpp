#include "core/base/nearest_name.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise {
namespace {

// Levenshtein's distance, one row at a time.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = std::exchange(row[i + 1], std::min({replaced, row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest_nearest_name(std::string_view unknown,
                                 std::span<const std::string_view> known) {
  constexpr std::size_t longest_name = 100;
  const std::string wanted = lower_case(unknown.substr(0, longest_name));
  std::string_view nearest;
  std::size_t fewest_edits = std::max<std::size_t>(wanted.size() / 2, 2) + 1;
  for (const std::string_view name : known) {
    const std::size_t edits = edits_between(wanted, name);
    if (edits >= fewest_edits) continue;
    nearest = name;
    fewest_edits = edits;
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", nearest);
}

}  // namespace reprise
