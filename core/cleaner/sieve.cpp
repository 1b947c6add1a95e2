#include "core/cleaner/sieve.hpp"

#include <algorithm>

namespace reprise {
namespace {

// Timestamps are stored as distances from the horizon.
bool can_count_from(Timestamp horizon, Timestamp time) {
  std::int64_t distance = 0;
  return !__builtin_sub_overflow(time.value, horizon.value, &distance);
}

}  // namespace

Sieve::Sieve(SieveRules rules, const KeySecret& secret, std::shared_ptr<const KeyMap> keys)
    : rules_(std::move(rules)), hasher_(secret), keys_(std::move(keys)) {
  for (const ProducerId producer : rules_.open_at_base) open_[producer] = Remains::kept;
}

Result<std::optional<Batch>> Sieve::sift(const Batch& batch, bool is_aborted) {
  const BatchHeader& header = batch.header;
  if (header.base_offset >= rules_.mapped_below) return batch;
  if (header.is_control()) return sift_marker(batch);

  std::optional<Batch> left = is_aborted ? without_records(batch) : TRY(sift_records(batch));
  if (header.is_transactional()) {
    Remains& remains = open_[header.producer_id];
    remains = std::max(remains, left ? Remains::kept : Remains::dropped);
  }
  return left;
}

// A marker is purged only in a later round than its transaction's last record, so that nobody who
// has begun to read the log since the last purge can have seen that record.
Result<std::optional<Batch>> Sieve::sift_marker(const Batch& batch) {
  const BatchHeader& header = batch.header;
  Remains remains = open_[header.producer_id];
  open_.erase(header.producer_id);
  if (!rules_.safeguards.guard_against(Safeguard::marker_before_data)) remains = Remains::none;

  if (remains == Remains::kept || must_leave_header(header)) return batch;
  if (header.record_count == 0) return without_records(batch);
  if (remains == Remains::none && may_purge(header)) {
    note_purged(header.base_offset);
    return without_records(batch);
  }
  const std::optional<Timestamp> horizon = leave_for_later(header);
  if (!horizon) return batch;
  findings_.has_changed = true;
  const OpenBatch open = TRY(OpenBatch::open(batch));
  return TRY(open.thinned(std::vector<bool>(header.record_count, true), horizon));
}

Result<std::optional<Batch>> Sieve::sift_records(const Batch& batch) {
  const BatchHeader& header = batch.header;
  const OpenBatch open = TRY(OpenBatch::open(batch));
  const bool purges = may_purge(header);
  std::vector<bool> kept;
  std::int32_t kept_count = 0;
  bool keeps_tombstone = false;
  bool can_have_horizon = header.next_offset() <= rules_.mapped_below;
  TRY(open.for_each(hasher_, [&](const KeyedRecord& record) {
    const bool is_latest = is_current(record);
    const bool is_purged = is_latest && record.is_tombstone && purges;
    if (is_purged) note_purged(record.offset);
    kept.push_back(is_latest && !is_purged);
    if (!kept.back()) return;
    ++kept_count;
    keeps_tombstone = keeps_tombstone || record.is_tombstone;
    can_have_horizon = can_have_horizon && can_count_from(rules_.horizon, record.create_time);
  }));
  if (kept_count == 0) return without_records(batch);

  std::optional<Timestamp> horizon;
  if (keeps_tombstone && can_have_horizon) horizon = leave_for_later(header);
  if (kept_count == header.record_count && !horizon) return batch;
  findings_.has_changed = true;
  return TRY(open.thinned(kept, horizon));
}

std::optional<Batch> Sieve::without_records(const Batch& batch) {
  const bool leaves_header = must_leave_header(batch.header);
  if (leaves_header && batch.header.record_count == 0) return batch;
  findings_.has_changed = true;
  return leaves_header ? std::optional{header_only(batch)} : std::nullopt;
}

// A consumer moves on only to the end of a batch, and there may be none after the round's last.
bool Sieve::must_leave_header(const BatchHeader& header) const {
  if (header.next_offset() >= rules_.mapped_below) return true;
  return rules_.last_words.contains(header.base_offset) &&
         rules_.safeguards.guard_against(Safeguard::producer_state_dropped);
}

bool Sieve::may_purge(const BatchHeader& header) const {
  return header.has_delete_horizon() && header.base_timestamp <= rules_.now &&
         header.next_offset() <= rules_.purgeable_below;
}

// A record with no key was written before the topic was compacted. As in Kafka, it goes.
bool Sieve::is_current(const KeyedRecord& record) const {
  if (record.offset >= rules_.mapped_below) return true;
  return record.key && keys_->latest(*record.key) <= record.offset;
}

void Sieve::note_purged(Offset offset) {
  findings_.purged_below = offset + 1;
}

// Returns the horizon that the batch needs, unless it has one.
std::optional<Timestamp> Sieve::leave_for_later(const BatchHeader& header) {
  const bool has_one = header.has_delete_horizon();
  const Timestamp due = has_one ? header.base_timestamp : rules_.horizon;
  findings_.purge_due = std::max(findings_.purge_due, due);
  return has_one ? std::nullopt : std::optional{due};
}

}  // namespace reprise
