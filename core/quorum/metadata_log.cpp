#include "core/quorum/metadata_log.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"
#include "core/record/records.hpp"

namespace reprise {
namespace {

// The quorum's own records carry this key, and have a batch to themselves. Its users' have none.
constexpr std::string_view membership_key = "membership";

constexpr std::size_t most_recent_bytes = 1024 * 1024;
constexpr std::uint64_t scan_step_bytes = 1024 * 1024;

// Keeps a flag raised while it lives.
class Raised {
 public:
  Raised(bool& flag, Signal& lowered) : flag_(flag), lowered_(lowered) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() {
    flag_ = false;
    lowered_.notify();
  }

 private:
  bool& flag_;
  Signal& lowered_;
};

Batch batch_at(std::span<const Record> records, Offset offset, LeaderEpoch epoch) {
  Batch batch = build_batch(records);
  batch.header.base_offset = offset;
  batch.header.leader_epoch = epoch;
  return batch;
}

}  // namespace

Result<std::vector<Bytes>> entries_in(const Batch& batch) {
  std::vector<Record> records = TRY(read_records(batch));
  std::vector<Bytes> entries;
  for (Record& record : records) {
    if (!record.key && record.value) entries.push_back(std::move(*record.value));
  }
  return entries;
}

Result<std::shared_ptr<MetadataLog>> MetadataLog::load(const Env& env, std::shared_ptr<Log> log) {
  std::shared_ptr<MetadataLog> loaded{new MetadataLog{env, std::move(log)}};
  Result<void> outcome = loaded->log_->writable();
  if (outcome) outcome = loaded->load_snapshot();
  if (outcome && !loaded->damage()) outcome = loaded->scan();
  if (const std::optional<Error> found = loaded->damage()) {
    return Error{ErrorCode::corrupt_message, found->message};
  }
  TRY(outcome);
  return loaded;
}

Result<void> MetadataLog::load_snapshot() {
  const std::string path = path_in(log_->folder(), MetadataSnapshot::file_name);
  const std::optional<Bytes> sealed = TRY(read_whole_file(env_, path));
  const Result<MetadataSnapshot> snapshot =
      sealed ? unseal<MetadataSnapshot>(*sealed) : MetadataSnapshot{};
  if (!snapshot) return fail(snapshot.code(), "{} {}", path, snapshot.error().message);
  const LogTip tip = snapshot->tip;
  if (log_->floor() > tip.end) {
    return fail(ErrorCode::corrupt_message, "{} is missing, or older than the log", path);
  }
  if (!sealed) return {};

  sealed_snapshot_ = *sealed;
  snapshot_end_ = tip.end;
  snapshot_epoch_ = tip.epoch;
  if (end() < tip.end || epoch_before(tip.end) != tip.epoch) {
    env_.probes.reached("a metadata snapshot is found ahead of its log");
    // The name may be only in the page cache, and the log is about to depend on it.
    TRY(await(env_, env_.disk.sync_directory(log_->folder())));
    return restart_behind(*snapshot);
  }
  memberships_.record(tip.end, snapshot->membership);
  return {};
}

Result<void> MetadataLog::scan() {
  wait(env_, log_->progress(), [&] { return log_->written() == end() || !log_->writable(); });
  TRY(log_->writable());
  for (Offset next = snapshot_end_; next < end();) {
    const std::vector<Batch> batches = TRY(read_from_disk(next, end(), scan_step_bytes));
    for (const Batch& batch : batches) TRY(take_note_of(batch));
    next = batches.back().header.next_offset();
  }
  return {};
}

// A log that is opened without the data folder's checkpoint knows no epoch below its floor.
LeaderEpoch MetadataLog::epoch_before(Offset offset) const {
  const LeaderEpoch in_log = log_->epochs().at(offset - 1);
  return !in_log.known() && offset == snapshot_end_ ? snapshot_epoch_ : in_log;
}

bool MetadataLog::is_covered(const Segment& segment) const {
  return segment.base() < snapshot_end_ && segment.end() <= snapshot_end_;
}

Offset MetadataLog::floor() const {
  Offset first = log_->floor();
  for (const auto& segment : log_->segments()) {
    if (segment->damage() && is_covered(*segment)) first = segment->end();
  }
  return first;
}

std::optional<Error> MetadataLog::damage() const {
  if (!log_->damage() || !log_->writable()) return log_->damage();
  for (const auto& segment : log_->segments()) {
    const std::optional<Error>& found = segment->damage();
    if (found && !is_covered(*segment)) {
      return fail(ErrorCode::kafka_storage_error, "{} is damaged: {}",
                  to_string(log_->identity().name), found->message);
    }
  }
  return std::nullopt;
}

void MetadataLog::trim_damage() {
  if (log_->damage() && log_->writable() && !is_in_flux_) log_->request_trim(floor());
}

Result<void> MetadataLog::append(LeaderEpoch epoch, const std::vector<Bytes>& entries) {
  const Timestamp now = env_.clock.wall();
  std::vector<Record> records;
  records.reserve(entries.size());
  for (const Bytes& entry : entries) records.push_back({.timestamp = now, .value = entry});
  return append(batch_at(records, end(), epoch));
}

Result<void> MetadataLog::append(LeaderEpoch epoch, const Membership& membership) {
  const Record record{.timestamp = env_.clock.wall(),
                      .key = Bytes::copy_of(membership_key),
                      .value = join(seal(membership))};
  return append(batch_at({&record, 1}, end(), epoch));
}

Result<void> MetadataLog::append_fetched(LeaderEpoch leader_epoch, const Bytes& encoded) {
  const Batch batch = TRY(parse_batch(encoded));
  const BatchHeader& header = batch.header;
  if (header.base_offset != end() || header.leader_epoch < tip().epoch ||
      header.leader_epoch > leader_epoch) {
    return fail(ErrorCode::corrupt_message, "a batch at offset {} in epoch {} does not follow {}",
                header.base_offset, header.leader_epoch, end());
  }
  return append(batch);
}

Result<void> MetadataLog::append(const Batch& batch) {
  TRY(log_->writable());
  TRY(take_note_of(batch));
  log_->append(batch);
  return {};
}

Result<void> MetadataLog::take_note_of(const Batch& batch) {
  if (batch.header.record_count == 1) {
    const std::vector<Record> records = TRY(read_records(batch));
    if (records.front().key == Bytes::copy_of(membership_key)) {
      const auto membership = unseal<Membership>(records.front().value.value_or(Bytes{}));
      if (!membership) {
        return fail(membership.code(), "the list of voters in {} {}", log_->folder(),
                    membership.error().message);
      }
      memberships_.record(batch.header.next_offset(), *membership);
    }
  }

  bytes_since_snapshot_ += static_cast<std::int64_t>(batch.header.size());
  recent_.push_back(batch);
  recent_bytes_ += batch.header.size();
  const std::size_t kept = env_.probes.takes("no metadata in memory") ? 0 : most_recent_bytes;
  while (recent_bytes_ > kept && recent_.front().header.next_offset() <= log_->written()) {
    recent_bytes_ -= recent_.front().header.size();
    recent_.pop_front();
  }
  return {};
}

Result<std::vector<Batch>> MetadataLog::read(Offset from, Offset limit, std::uint64_t max_bytes) {
  std::vector<Batch> batches;
  if (from >= limit) return batches;
  const Offset in_memory = recent_.empty() ? end() : recent_.front().header.base_offset;
  if (from < in_memory) {
    if (is_in_flux_ || from < floor()) {
      return fail(ErrorCode::offset_out_of_range, "the metadata log has no offset {}", from);
    }
    return read_from_disk(from, std::min(limit, in_memory), max_bytes);
  }

  const auto base_of = [](const Batch& batch) { return batch.header.base_offset; };
  std::uint64_t size = 0;
  for (auto batch = std::ranges::lower_bound(recent_, from, {}, base_of);
       batch != recent_.end() && batch->header.next_offset() <= limit; ++batch) {
    size += batch->header.size();
    if (size > max_bytes && !batches.empty()) break;
    batches.push_back(*batch);
  }
  return batches;
}

Result<std::vector<Batch>> MetadataLog::read_from_disk(Offset from, Offset limit,
                                                       std::uint64_t max_bytes) {
  std::vector<Batch> batches = TRY(log_->read_batches(from, limit, max_bytes));
  if (batches.empty() || batches.front().header.base_offset != from) {
    return fail(ErrorCode::offset_out_of_range, "no batch of {} begins at offset {}",
                log_->folder(), from);
  }
  return batches;
}

Likeness MetadataLog::likeness_of(const LogTip& other) const {
  if (other.end < floor()) return Likeness::needs_snapshot;
  if (other.end == Offset{0}) return Likeness::prefix;
  if (other.end <= end()) {
    const LeaderEpoch own = epoch_before(other.end);
    if (!own.known()) return Likeness::needs_snapshot;
    if (own == other.epoch) return Likeness::prefix;
  }
  return end_of(other.epoch).end < floor() ? Likeness::needs_snapshot : Likeness::diverged;
}

LogTip MetadataLog::end_of(LeaderEpoch epoch) const {
  const Offset first = log_->floor();
  LeaderEpochs epochs;
  epochs.record(epoch_before(first), first - 1);
  epochs.extend(log_->epochs().between(first, end()));
  const EpochEnd found = epochs.end_of(epoch, end());
  return {found.epoch, found.end_offset};
}

Result<void> MetadataLog::truncate(Offset offset) {
  const Raised in_flux{is_in_flux_, idle_};
  ++cuts_;
  wait_until_idle();
  const Raised busy{is_busy_, idle_};
  TRY(log_->truncate(offset));
  memberships_.forget_above(end());
  while (!recent_.empty() && recent_.back().header.next_offset() > end()) {
    recent_bytes_ -= recent_.back().header.size();
    recent_.pop_back();
  }
  return {};
}

// The snapshot is durable before the log is dropped. load() finishes what a crash interrupts.
Result<void> MetadataLog::install(const Bytes& sealed) {
  const MetadataSnapshot snapshot = TRY(unseal<MetadataSnapshot>(sealed));
  const Raised in_flux{is_in_flux_, idle_};
  ++cuts_;
  wait_until_idle();
  const Raised busy{is_busy_, idle_};
  TRY(write_snapshot(sealed, snapshot.tip));
  return restart_behind(snapshot);
}

Result<void> MetadataLog::restart_behind(const MetadataSnapshot& snapshot) {
  TRY(log_->restart_at({.offset = snapshot.tip.end, .epoch_before = snapshot.tip.epoch}));
  memberships_ = {};
  memberships_.record(snapshot.tip.end, snapshot.membership);
  recent_.clear();
  recent_bytes_ = 0;
  return {};
}

Result<void> MetadataLog::save_snapshot(Offset end, const std::vector<Bytes>& entries) {
  wait_until_idle();
  if (end <= snapshot_end_) return {};
  const Raised busy{is_busy_, idle_};
  const Offset previous = snapshot_end_;
  const MetadataSnapshot snapshot{{log_->epochs().at(end - 1), end}, memberships_.at(end), entries};
  TRY(write_snapshot(join(seal(snapshot)), snapshot.tip));
  memberships_.forget_below(end);

  // What lies between the last two snapshots stays, for followers that are only a little behind.
  TRY(log_->writable());
  log_->roll();
  log_->request_trim(std::min(previous, log_->written()));
  return {};
}

Result<void> MetadataLog::write_snapshot(const Bytes& sealed, const LogTip& tip) {
  TRY(log_->writable());
  const std::int64_t covered = bytes_since_snapshot_;
  TRY(replace_file(env_, log_->folder(), MetadataSnapshot::file_name, {sealed}));
  sealed_snapshot_ = sealed;
  snapshot_end_ = tip.end;
  snapshot_epoch_ = tip.epoch;
  bytes_since_snapshot_ -= covered;
  return {};
}

void MetadataLog::wait_until_idle() {
  wait(env_, idle_, [&] { return !is_busy_; });
}

}  // namespace reprise
