// What the brokers said about offsets.
#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

constexpr Offset beyond_all{std::numeric_limits<std::int64_t>::max()};

const char* subject_of(const Bounds& answer) {
  return answer.is_read_committed ? "last stable offset" : "latest offset";
}

// What had shown, before the question, that the log reached further than the answer says.
std::optional<Event> evidence_against(const LogView& view, const Bounds& answer) {
  if (view.was_rewound(answer.end, answer.at)) return std::nullopt;
  const Time as_of = view.succession.as_of(answer.end_epoch, answer.asked_at);
  for (const Placement& placement : view.between(answer.end, beyond_all)) {
    if (answer.is_read_committed) break;  // An open transaction may hold it back.
    if (placement.committed_at < as_of) return describe_sighting(view, placement);
  }
  for (const Bounds& earlier : view.log.bounds) {
    if (answer.is_read_committed && !earlier.is_read_committed) continue;
    const Time limit = earlier.end_epoch <= answer.end_epoch ? answer.asked_at : as_of;
    if (earlier.at < limit && earlier.end > answer.end) {
      return Event{earlier.at,
                   fmt::format("the {} of {} is {}", subject_of(earlier), view.name, earlier.end)};
    }
  }
  return std::nullopt;
}

// A record that shows the answer to be wrong.
const Placement* evidence_against(const LogView& view, const Lookup& lookup) {
  const bool found = lookup.offset.known();
  if (view.was_rewound(found ? lookup.offset : beyond_all, lookup.at)) return nullptr;
  const Time as_of = view.succession.as_of(lookup.epoch, lookup.asked_at);
  const Offset first_kept = view.removable_below(lookup.at);
  for (const Placement& before : view.between(first_kept, found ? lookup.offset : beyond_all)) {
    const bool was_readable = found || before.committed_at < as_of;
    if (!was_readable || before.undone || before.timestamp < lookup.target) continue;
    if (!view.may_be_compacted(before, lookup.at)) return &before;
  }
  const auto there = view.between(lookup.offset, lookup.offset.next());
  const auto fits = [&](const Placement& placement) {
    return placement.timestamp == lookup.timestamp && placement.timestamp >= lookup.target;
  };
  const bool is_unknown = std::ranges::all_of(there, &Placement::undone);
  return is_unknown || std::ranges::any_of(there, fits) ? nullptr : &there.front();
}

}  // namespace

void check_offset_regressions(const LogView& view, Findings& findings) {
  for (const Bounds& answer : view.log.bounds) {
    std::optional<Event> evidence = evidence_against(view, answer);
    if (!evidence) continue;
    findings.add(
        {AnomalyKind::offset_regression,
         1,
         fmt::format("the {} of {} fell to {}", subject_of(answer), view.name, answer.end),
         {std::move(*evidence),
          {answer.at, fmt::format("the {} is said to be {}", subject_of(answer), answer.end)}}});
  }
}

void check_lookups(const LogView& view, Findings& findings) {
  for (const Lookup& lookup : view.log.lookups) {
    const Placement* evidence = evidence_against(view, lookup);
    if (evidence == nullptr) continue;
    findings.add({AnomalyKind::wrong_lookup,
                  1,
                  fmt::format("time {} in {} led to offset {} (time {}), but offset {} has time {}",
                              lookup.target, view.name, lookup.offset, lookup.timestamp,
                              evidence->offset, evidence->timestamp),
                  {describe_sighting(view, *evidence),
                   {lookup.at, fmt::format("the lookup of time {} is answered", lookup.target)}}});
  }
}

}  // namespace reprise::sim
