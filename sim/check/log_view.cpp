#include "sim/check/log_view.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include <fmt/core.h>

namespace reprise::sim {
namespace {

// A record may sit alone in its batch, under a codec that only adds its own framing. In a
// transaction it may also be the only cause of a marker, and of that marker's repeats.
std::int64_t most_bytes_stored(const Send& send) {
  constexpr std::size_t batch_and_framing = 61 + 64;
  constexpr std::size_t marker = 78;
  const std::size_t markers = send.transaction.known() ? 4 * marker : 0;
  return static_cast<std::int64_t>(send.bytes + send.bytes / 64 + batch_and_framing + markers);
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
  for (const ReadBack& read : log.committed_reads) {
    for (const Entry& entry : read.entries) sightings.push_back(placement_of(entry, read.at));
  }
  if (!log.read_back) return sightings;
  for (const Entry& entry : log.read_back->entries) {
    sightings.push_back(placement_of(entry, log.read_back->at));
  }
  return sightings;
}

}  // namespace

LogView::LogView(const History& whole, const TopicKey& topic_key, std::int32_t partition_index,
                 const Succession& leaders, const Fates& known_fates)
    : history(whole),
      key(topic_key),
      topic(whole.topics.at(key)),
      partition(partition_index),
      log(topic.logs.at(partition)),
      succession(leaders),
      fates(known_fates),
      name(to_string(TopicPartition{key.name, partition})) {
  gather_placements();
  gather_versions();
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

// A value that nobody has seen can only have given way to a later record of its key. But a
// tombstone may come, do its work and go, all unseen.
void LogView::gather_versions() {
  if (succession.compactions.empty()) return;
  std::set<RecordId> placed;
  for (const Placement& placement : placements_) {
    const KeyId its_key = history.find(placement.record)->key;
    if (its_key.known()) versions_[its_key].push_back({placement.offset, placement.record});
    placed.insert(placement.record);
  }
  for (RecordId id{0}; const Send* send = history.find(id); id = id.next()) {
    const bool may_be_here = send->topic == key.name && send->outcome != Outcome::refused &&
                             (send->partition < 0 || send->partition == partition);
    if (may_be_here && send->is_tombstone && !placed.contains(id)) {
      versions_[send->key].push_back({Offset{}, id});
    }
  }
}

bool LogView::is_displaced(const Placement& placement, Time time) const {
  const auto versions = versions_.find(history.find(placement.record)->key);
  if (versions == versions_.end()) return false;
  return std::ranges::any_of(versions->second, [&](const Version& other) {
    const bool may_be_later = !other.offset.known() || other.offset > placement.offset;
    return may_be_later && history.find(other.record)->at <= time &&
           fates.of(other.record) != Fate::aborted;
  });
}

bool LogView::may_be_compacted(const Placement& placement, Time time) const {
  if (placement.offset >= succession.compacted_below(time)) return false;
  const auto kept = history.retention.find(key.name);
  if (kept == history.retention.end() || !kept->second.tombstone_time) return false;
  if (fates.of(placement.record) != Fate::committed || is_displaced(placement, time)) return true;
  const Send& send = *history.find(placement.record);
  const Time age = time - send.at + clock_spread(history, time);
  return send.is_tombstone &&
         std::chrono::ceil<std::chrono::milliseconds>(age) >= *kept->second.tombstone_time;
}

Offset LogView::dropped_by_another(Time time) const {
  return succession.changed_hands_by(Time::max()) ? removable_below(time) : Offset{0};
}

std::vector<Placement> LogView::meant_for_reading(Offset from, Offset until, bool is_read_committed,
                                                  Time time) const {
  std::vector<Placement> meant;
  for (const Placement& placement : between(from, until)) {
    if (is_read_committed && fates.of(placement.record) != Fate::committed) continue;
    if (!may_be_compacted(placement, time)) meant.push_back(placement);
  }
  return meant;
}

std::vector<Placement> LogView::owed_between(Offset from, Offset until, bool is_read_committed,
                                             Time time) const {
  std::vector<Placement> owed = meant_for_reading(from, until, is_read_committed, time);
  if (owed.empty()) return owed;
  const Offset first_kept = removable_below(time);
  std::erase_if(owed, [&](const Placement& placement) { return placement.offset < first_kept; });
  return owed;
}

std::vector<Placement> LogView::owed_to(const Reading& reading, Offset from, Offset until,
                                        Time time) const {
  const auto forbids_gaps = [&](const Subscription& one) {
    return one.claims_no_gaps && one.topic == key.name && one.covers(reading);
  };
  if (std::ranges::any_of(history.subscriptions, forbids_gaps)) {
    return meant_for_reading(from, until, reading.is_read_committed, time);
  }
  return owed_between(from, until, reading.is_read_committed, time);
}

const ReadBack* LogView::final_read(bool is_read_committed) const {
  if (is_read_committed && !log.committed_reads.empty()) return &log.committed_reads.front();
  return log.read_back ? &*log.read_back : nullptr;
}

std::vector<const Subscription*> LogView::subscriptions() const {
  std::vector<const Subscription*> found;
  for (const Subscription& subscription : history.subscriptions) {
    const bool is_known = std::ranges::any_of(
        found, [&](const Subscription* other) { return other->party() == subscription.party(); });
    if (subscription.topic == key.name && !is_known) found.push_back(&subscription);
  }
  return found;
}

std::map<RecordId, Time> LogView::first_deliveries(const Subscription& subscription) const {
  std::map<RecordId, Time> deliveries;
  for (const Reading& reading : log.readings) {
    if (!subscription.covers(reading)) continue;
    for (const Poll& poll : reading.polls) {
      for (const Entry& entry : poll.entries) {
        Time& first = deliveries.try_emplace(entry.record, poll.at).first->second;
        first = std::min(first, poll.at);
      }
    }
  }
  return deliveries;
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
    if (holds_at_end(placement.record) || removed.contains(placement.record)) continue;
    placement.lost = !log.read_back || !may_be_compacted(placement, log.read_back->at);
  }
}

void LogView::mark_undone() {
  const auto is_there_at_end = [&](const Placement& placement) {
    return log.read_back && has_placement(*log.read_back, placement);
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
  if (!keep.time && !keep.bytes) return trimmed;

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

bool has_placement(const ReadBack& read, const Placement& placement) {
  const auto there = std::ranges::lower_bound(read.entries, placement.offset, {}, &Entry::offset);
  return there != read.entries.end() && there->offset == placement.offset &&
         there->record == placement.record;
}

std::string describe_offsets(Offset first, Offset last) {
  if (first == last) return fmt::format("offset {}", first);
  return fmt::format("offsets {}..{}", first, last);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Event describe_sighting(const LogView& view, const Placement& placement) {
  const bool is_hasty = placement.acknowledged && placement.committed_at > placement.first_seen;
  return {placement.first_seen,
          fmt::format("record {} of {} is {} at offset {} of {}{}", placement.record,
                      view.history.name_of_producer(view.history.find(placement.record)->producer),
                      placement.acknowledged ? "acknowledged" : "read", placement.offset, view.name,
                      is_hasty ? " by the leader alone, because acks=1" : "")};
}

}  // namespace reprise::sim
