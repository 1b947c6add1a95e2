#include "real/runtime/log_ration.hpp"

#include <algorithm>
#include <utility>

namespace reprise::real {

bool LogRation::admits(Level level, std::string_view kind) {
  auto found = tallies_.find(kind);
  if (found == tallies_.end()) found = tallies_.emplace(kind, Tally{level}).first;
  Tally& tally = found->second;
  tally.level = std::max(tally.level, level);
  return ++tally.offered <= lines_per_period;
}

std::vector<LogRation::Dropped> LogRation::end_period() {
  std::vector<Dropped> dropped;
  for (const auto& [kind, tally] : std::exchange(tallies_, {})) {
    if (tally.offered <= lines_per_period) continue;
    dropped.push_back({tally.level, kind, tally.offered - lines_per_period});
  }
  return dropped;
}

}  // namespace reprise::real
