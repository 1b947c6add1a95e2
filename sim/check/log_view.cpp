#include "sim/check/log_view.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include <fmt/core.h>

namespace reprise::sim {
namespace {

// A record may sit alone in its batch, under a codec that only adds its own framing.
std::int64_t most_bytes_stored(const Send& send) {
  constexpr std::size_t batch_and_framing = 61 + 64;
  return static_cast<std::int64_t>(send.bytes + send.bytes / 64 + batch_and_framing);
}

Time clock_spread(const History& history, Time time) {
  Time spread{};
  for (const ClockSpread& known : history.clock_spreads) {
    if (known.from <= time) spread = known.spread;
  }
  return spread;
}

Placement placement_of(const Entry& entry, Time at) {
  return {entry.offset, entry.record, entry.timestamp, at, false, at};
}

Placement placement_of(const Acknowledgement& ack) {
  return {ack.offset, ack.record, ack.timestamp,
          ack.at,     true,       ack.committed ? ack.at : Time::max()};
}

std::vector<Placement> all_sightings(const LogHistory& log) {
  std::vector<Placement> sightings;
  for (const Acknowledgement& ack : log.acknowledgements) {
    if (ack.offset.known()) sightings.push_back(placement_of(ack));
  }
  for (const Reading& reading : log.readings) {
    for (const Poll& poll : reading.polls) {
      for (const Entry& entry : poll.entries) sightings.push_back(placement_of(entry, poll.at));
    }
  }
  if (!log.read_back) return sightings;
  for (const Entry& entry : log.read_back->entries) {
    sightings.push_back(placement_of(entry, log.read_back->at));
  }
  return sightings;
}

}  // namespace

LogView::LogView(const History& whole, const TopicKey& topic_key, std::int32_t partition_index,
                 const Succession& leaders)
    : history(whole),
      key(topic_key),
      topic(whole.topics.at(key)),
      partition(partition_index),
      log(topic.logs.at(partition)),
      succession(leaders),
      name(to_string(TopicPartition{key.name, partition})) {
  gather_placements();
  mark_losses();
  mark_undone();
}

void LogView::gather_placements() {
  std::vector<Placement> sightings = all_sightings(log);
  std::ranges::sort(sightings, {}, [](const Placement& sighting) {
    return std::tuple{sighting.offset.value, sighting.record.value, !sighting.acknowledged,
                      sighting.first_seen, sighting.timestamp.value};
  });
  for (const Placement& sighting : sightings) {
    if (history.find(sighting.record) == nullptr) continue;  // A corrupt read, and no record.
    Placement* last = placements_.empty() ? nullptr : &placements_.back();
    if (last != nullptr && last->offset == sighting.offset && last->record == sighting.record) {
      last->committed_at = std::min(last->committed_at, sighting.committed_at);
      if (!last->acknowledged) last->first_seen = std::min(last->first_seen, sighting.first_seen);
    } else {
      placements_.push_back(sighting);
    }
  }
}

void LogView::mark_losses() {
  Offset excused_below{0};
  if (log.read_back) {
    for (const Entry& entry : log.read_back->entries) at_end_.insert(entry.record);
    excused_below = std::min(log.read_back->start, removable_below(log.read_back->at));
  }
  if (!answers_for_its_records()) return;

  std::set<RecordId> removed;
  for (const Placement& placement : between(Offset{0}, excused_below)) {
    removed.insert(placement.record);
  }
  for (Placement& placement : placements_) {
    placement.lost = !holds_at_end(placement.record) && !removed.contains(placement.record);
  }
}

void LogView::mark_undone() {
  const auto is_there_at_end = [&](const Placement& placement) {
    if (!log.read_back) return false;
    const std::vector<Entry>& entries = log.read_back->entries;
    const auto there = std::ranges::lower_bound(entries, placement.offset, {}, &Entry::offset);
    return there != entries.end() && there->offset == placement.offset &&
           there->record == placement.record;
  };
  for (Placement& placement : placements_) {
    placement.undone = placement.lost ||
                       (was_rewound(placement.offset, Time::max()) && !is_there_at_end(placement));
  }
}

bool LogView::was_rewound(Offset offset, Time time) const {
  const std::optional<Offset> from = succession.lost_from(time);
  return from && offset >= *from;
}

bool LogView::answers_for_its_records() const {
  const bool vanished = topic.partitions_at_end && partition >= *topic.partitions_at_end;
  return !topic.deletion_asked && (log.read_back || vanished);
}

std::span<const Placement> LogView::between(Offset from, Offset until) const {
  const auto first = std::ranges::lower_bound(placements_, from, {}, &Placement::offset);
  return {first, std::ranges::lower_bound(first, placements_.end(), until, {}, &Placement::offset)};
}

// A request names its topic, so one that got no answer may yet strike a later topic of that name.
Offset LogView::trimmable_below(Time time) const {
  Offset below{0};
  for (const Trim& trim : history.trims) {
    const bool may_apply = trim.acknowledged_at ? trim.topic == key : trim.topic.name == key.name;
    if (may_apply && trim.partition == partition && trim.asked_at <= time) {
      below = std::max(below, trim.below);
    }
  }
  return below;
}

const Trim* LogView::acknowledged_trim(Time time) const {
  const Trim* highest = nullptr;
  for (const Trim& trim : history.trims) {
    if (trim.topic != key || trim.partition != partition) continue;
    if (!trim.acknowledged_at || *trim.acknowledged_at > time) continue;
    if (highest == nullptr || trim.below > highest->below) highest = &trim;
  }
  return highest;
}

// Counts what was seen in the log, and whatever else may have got there unseen.
std::int64_t LogView::most_bytes_written(Time time) const {
  std::int64_t bytes = 0;
  std::set<RecordId> placed;
  for (const Placement& placement : placements_) {
    const Send& send = *history.find(placement.record);
    if (send.at <= time) bytes += most_bytes_stored(send);
    placed.insert(placement.record);
  }
  for (const Acknowledgement& ack : log.acknowledgements) {
    if (!placed.contains(ack.record)) bytes += most_bytes_stored(*history.find(ack.record));
  }
  for (RecordId id{0}; const Send* send = history.find(id); id = id.next()) {
    const bool unsure = send->outcome == Outcome::pending || send->outcome == Outcome::unknown;
    if (unsure && send->at <= time && send->topic == key.name && !placed.contains(id)) {
      bytes += most_bytes_stored(*send);
    }
  }
  return bytes;
}

// Retention removes a record only after all before it, and only if it is old enough, by the
// fastest clock, or enough bytes follow it.
Offset LogView::removable_below(Time time) const {
  const Offset trimmed = trimmable_below(time);
  const auto found = history.retention.find(key.name);
  if (found == history.retention.end()) return trimmed;
  const Retention& keep = found->second;

  const Time clock_error = clock_spread(history, time);
  std::int64_t bytes_after = keep.bytes ? most_bytes_written(time) : 0;
  for (const Placement& placement : placements_) {
    const Send& send = *history.find(placement.record);
    if (send.at <= time) bytes_after -= most_bytes_stored(send);
    const auto age = std::chrono::ceil<std::chrono::milliseconds>(time - send.at + clock_error);
    const bool expired = keep.time && age >= *keep.time;
    const bool crowded_out = keep.bytes && bytes_after >= *keep.bytes;
    if (placement.offset >= trimmed && !expired && !crowded_out) return placement.offset;
  }
  return Offset{std::numeric_limits<std::int64_t>::max()};
}

std::string describe_offsets(Offset first, Offset last) {
  if (first == last) return fmt::format("offset {}", first);
  return fmt::format("offsets {}..{}", first, last);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Event describe_sighting(const LogView& view, const Placement& placement) {
  return {
      placement.first_seen,
      fmt::format("record {} of producer {} is {} at offset {} of {}", placement.record,
                  view.history.find(placement.record)->producer,
                  placement.acknowledged ? "acknowledged" : "read", placement.offset, view.name)};
}

}  // namespace reprise::sim
