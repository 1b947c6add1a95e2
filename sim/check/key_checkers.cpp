// What compaction leaves of each key, on every replica.
#include <map>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

void check_nothing_is_missing(const LogView& view, const ReadBack& read, Findings& findings) {
  for (const Placement& placement : view.placements()) {
    if (placement.undone || placement.offset < read.start || has_placement(read, placement)) {
      continue;
    }
    // One that is part of a transaction makes that torn.
    if (view.history.find(placement.record)->transaction.known()) continue;
    if (view.may_be_compacted(placement, read.at)) continue;
    const std::string text =
        fmt::format("{} lacks offset {} of {}", read.from, placement.offset, view.name);
    findings.add({AnomalyKind::lost_write,
                  1,
                  text + ", which no later record replaces",
                  {describe_sighting(view, placement), {read.at, text}}});
  }
}

// Whoever reads it all must end up with the newest version of each key.
void check_last_values(const LogView& view, const ReadBack& read, Findings& findings) {
  std::map<KeyId, const Placement*> newest;
  std::map<KeyId, const Placement*> shown;
  for (const Placement& placement : view.placements()) {
    const KeyId key = view.history.find(placement.record)->key;
    if (!key.known() || placement.undone) continue;
    if (view.fates.of(placement.record) == Fate::committed) newest[key] = &placement;
    if (has_placement(read, placement)) shown[key] = &placement;
  }
  for (const auto& [key, last] : shown) {
    const Placement* later = newest[key];
    if (later == nullptr || later->offset <= last->offset) continue;
    const bool is_deleted = view.history.find(later->record)->is_tombstone;
    if (!is_deleted || view.history.find(last->record)->is_tombstone) continue;
    const std::string text = fmt::format("{} gives key {} of {} its value of offset {}", read.from,
                                         key, view.name, last->offset);
    findings.add(
        {AnomalyKind::resurrected,
         1,
         fmt::format("{}, though offset {} deleted it", text, later->offset),
         {describe_sighting(view, *last), describe_sighting(view, *later), {read.at, text}}});
  }
}

}  // namespace

void check_keys(const LogView& view, Findings& findings) {
  if (!view.answers_for_its_records()) return;
  for (const ReadBack& read : view.log.committed_reads) {
    check_nothing_is_missing(view, read, findings);
    check_last_values(view, read, findings);
  }
}

}  // namespace reprise::sim
