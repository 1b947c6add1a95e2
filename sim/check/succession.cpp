#include "sim/check/succession.hpp"

#include <algorithm>
#include <iterator>

namespace reprise::sim {

Time Succession::as_of(LeaderEpoch epoch, Time asked_at) const {
  if (!epoch.known()) return asked_at;
  const auto own = std::ranges::find(terms, epoch, &Term::epoch);
  for (const Term& term : terms) {
    const bool is_rival = term.epoch > epoch && (own == terms.end() || term.leader != own->leader);
    if (is_rival) asked_at = std::min(asked_at, term.began);
  }
  return asked_at;
}

bool Succession::changed_hands_by(Time time) const {
  return std::ranges::any_of(terms, [&](const Term& term) {
    return term.began <= time && term.leader != terms.front().leader;
  });
}

std::optional<Offset> Succession::lost_from(Time until) const {
  std::optional<Offset> lowest;
  for (const Term& term : terms) {
    if (!term.lost_from || term.began > until) continue;
    lowest = std::min(lowest.value_or(*term.lost_from), *term.lost_from);
  }
  return lowest;
}

Offset Succession::compacted_below(Time time) const {
  const auto later = std::ranges::upper_bound(compactions, time, {}, &Compaction::at);
  return later == compactions.begin() ? Offset{0} : std::prev(later)->below;
}

}  // namespace reprise::sim
