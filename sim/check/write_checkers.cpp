// What became of the records that were sent.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

Event describe_end(const LogView& view) {
  const auto& read_back = view.log.read_back;
  if (!read_back) return {Time::max(), fmt::format("{} does not exist", view.name)};
  if (read_back->entries.empty()) return {read_back->at, fmt::format("{} is empty", view.name)};
  const auto held = describe_offsets(read_back->start, read_back->entries.back().offset);
  return {read_back->at, fmt::format("{} is read back: it holds {}", view.name, held)};
}

// With acks=0 nobody learns an offset. Such a record is excused only while there is a removed
// offset at which no other was seen, or if compaction may have taken it.
void check_lost_blind_writes(const LogView& view, Findings& findings) {
  std::set<RecordId> placed;
  for (const Placement& placement : view.placements()) placed.insert(placement.record);
  std::int64_t excuses = 0;
  if (const auto& read_back = view.log.read_back) {
    const Offset removed = std::min(read_back->start, view.removable_below(read_back->at));
    excuses = removed.value - std::ssize(view.between(Offset{0}, removed));
  }
  for (const Acknowledgement& ack : view.log.acknowledgements) {
    const bool may_be_compacted =
        !view.succession.compactions.empty() && view.history.find(ack.record)->key.known();
    if (placed.contains(ack.record) || may_be_compacted || excuses-- > 0) continue;
    findings.add(
        {AnomalyKind::lost_write,
         1,
         fmt::format("records sent to {} with acks=0 are gone", view.name),
         {{ack.at, fmt::format("record {} is reported as sent", ack.record)}, describe_end(view)}});
  }
}

}  // namespace

void check_lost_writes(const LogView& view, Findings& findings) {
  if (!view.answers_for_its_records()) return;
  check_lost_blind_writes(view, findings);

  std::vector<Placement> lost;
  std::ranges::copy_if(view.placements(), std::back_inserter(lost), &Placement::lost);
  if (lost.empty()) return;
  const bool acknowledged = std::ranges::all_of(lost, &Placement::acknowledged);
  Anomaly anomaly{AnomalyKind::lost_write, std::ssize(lost)};
  anomaly.detail = fmt::format(
      "{} lost {} at {}", view.name,
      count_of(anomaly.count, acknowledged ? "acknowledged record" : "acknowledged or read record"),
      describe_offsets(lost.front().offset, lost.back().offset));
  anomaly.moments = {describe_sighting(view, lost.front()), describe_end(view)};
  if (lost.size() > 1) anomaly.moments.push_back(describe_sighting(view, lost.back()));
  findings.add(std::move(anomaly));
}

void check_lost_partitions(const History& history, Findings& findings) {
  for (const auto& [key, topic] : history.topics) {
    if (topic.deletion_asked || !topic.partitions_at_end) continue;
    if (*topic.partitions_at_end >= topic.partitions_acknowledged) continue;
    findings.add({AnomalyKind::lost_write, 1,
                  fmt::format("{} was given {}, and ends with {}", key.name,
                              count_of(topic.partitions_acknowledged, "partition"),
                              *topic.partitions_at_end)});
  }
}

void check_duplicates(const LogView& view, Findings& findings) {
  std::map<RecordId, const Placement*> first_of;
  for (const Placement& placement : view.placements()) {
    if (placement.undone && view.was_rewound(placement.offset, Time::max())) continue;
    const auto [first, is_new] = first_of.emplace(placement.record, &placement);
    if (is_new) continue;
    const Event sent{view.history.find(placement.record)->at,
                     fmt::format("record {} is sent, once", placement.record)};
    findings.add(
        {AnomalyKind::duplicate,
         1,
         fmt::format("record {} is at offsets {} and {} of {}", placement.record,
                     first->second->offset, placement.offset, view.name),
         {sent, describe_sighting(view, *first->second), describe_sighting(view, placement)}});
  }
}

// That a lost record's offset went to another is part of its loss, and is not reported again.
void check_inconsistent_offsets(const LogView& view, Findings& findings) {
  const Placement* previous = nullptr;
  for (const Placement& placement : view.placements()) {
    if (placement.undone) continue;
    if (previous != nullptr && previous->offset == placement.offset) {
      findings.add({AnomalyKind::inconsistent_offsets,
                    1,
                    fmt::format("offset {} of {} held both record {} and record {}",
                                placement.offset, view.name, previous->record, placement.record),
                    {describe_sighting(view, *previous), describe_sighting(view, placement)}});
    }
    previous = &placement;
  }
}

// Only a record's first copy counts: a second is a duplicate.
void check_nonmonotonic_sends(const LogView& view, Findings& findings) {
  std::set<RecordId> seen;
  std::map<std::pair<int, int>, const Placement*> newest_of_session;
  for (const Placement& placement : view.placements()) {
    if (placement.undone || !seen.insert(placement.record).second) continue;
    const Send& send = *view.history.find(placement.record);
    const Placement*& newest = newest_of_session[{send.producer, send.session}];
    if (newest == nullptr || newest->record < placement.record) {
      newest = &placement;
      continue;
    }
    findings.add({AnomalyKind::nonmonotonic_send,
                  1,
                  fmt::format("{} sent record {} before {}, but {} has it after",
                              view.history.name_of_producer(send.producer), placement.record,
                              newest->record, view.name),
                  {{send.at, fmt::format("record {} is sent", placement.record)},
                   describe_sighting(view, *newest),
                   describe_sighting(view, placement)}});
  }
}

void check_aborted_reads(const LogView& view, Findings& findings) {
  for (const Placement& placement : view.placements()) {
    const Send& send = *view.history.find(placement.record);
    if (send.outcome != Outcome::refused) continue;
    findings.add({AnomalyKind::aborted_read,
                  1,
                  fmt::format("record {} was refused, yet {} has it", placement.record, view.name),
                  {{send.answered_at, fmt::format("record {} is refused", placement.record)},
                   describe_sighting(view, placement)}});
  }
}

}  // namespace reprise::sim
