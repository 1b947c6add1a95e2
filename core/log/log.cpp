#include "core/log/log.hpp"

#include <algorithm>
#include <limits>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"

namespace reprise {

Log::Log(Committer& committer, OpenFiles& open_files, LogIdentity identity, std::string folder,
         LogContents contents)
    : env_(open_files.env()),
      committer_(committer),
      open_files_(open_files),
      identity_(std::move(identity)),
      folder_(std::move(folder)),
      segments_(std::move(contents.segments)),
      epochs_(std::move(contents.epochs)),
      producers_(std::move(contents.producers)),
      saved_(std::move(contents.saved)),
      must_save_(contents.differs_from_saved),
      start_(saved_.start),
      trim_to_(start_),
      synced_(saved_.end()),
      written_(end()),
      synced_in_place_(synced_) {
  if (synced_ == written_) for_journal_ = JournalEntry{identity_.id};
}

void Log::configure(const LogSettings& settings) {
  settings_ = settings;
  if (settings_.caches_writes || synced_ == end()) return;
  must_save_ = true;
  request_sync();
}

void Log::append(const Batch& batch) {
  invariant(writable_ && !truncating_, "only a writable log is appended to");
  if (should_roll(batch.header)) roll();
  epochs_.record(batch.header.leader_epoch, batch.header.base_offset);
  producers_.record(batch.header, env_.clock.wall());
  segments_.back()->append(batch, settings_.index_interval);

  if (!settings_.caches_writes) must_save_ = true;
  if (!std::exchange(queued_for_write_, true)) committer_.queue_write(Lease{*this});
}

bool Log::should_roll(const BatchHeader& header) const {
  const SegmentSummary& last = segments_.back()->summary();
  if (last.size == 0) return false;
  const std::int64_t age_limit = settings_.segment_age.count();
  const bool spans_too_long = last.first_timestamp.known() && header.max_timestamp.known() &&
                              header.max_timestamp.value - last.first_timestamp.value > age_limit;
  const bool too_old = env_.clock.wall().value - last.first_append.value > age_limit;
  const bool too_big = std::cmp_greater(last.size + header.size(), settings_.segment_bytes);
  const bool too_many = header.last_offset() - last.base > std::numeric_limits<std::int32_t>::max();
  return spans_too_long || too_old || too_big || too_many || env_.probes.takes("early roll");
}

void Log::roll() {
  if (segments_.back()->empty()) return;
  segments_.back()->finish();
  auto segment = std::make_shared<Segment>(open_files_, folder_, SegmentSummary::empty_at(end()));
  segment->set_producers_at_base(producers_.snapshot());
  segments_.push_back(std::move(segment));
  must_save_ = true;
}

Segments::const_iterator Log::segment_holding(Offset offset) const {
  const auto later = std::ranges::upper_bound(segments_, offset, {}, &Segment::base);
  return later == segments_.begin() ? later : std::prev(later);
}

Error Log::out_of_range(Offset offset) const {
  return fail(ErrorCode::offset_out_of_range, "{} holds offsets {} to {}, and not {}",
              to_string(identity_.name), start_, end(), offset);
}

Result<FileRange> Log::read(Offset from, Offset limit, std::uint64_t max_bytes,
                            bool first_batch_regardless) {
  TRY(readable_);
  if (from < start_ || from > end()) return out_of_range(from);
  invariant(limit <= written_, "only what is written is read");
  if (from >= limit) return FileRange{};

  const std::shared_ptr<Segment> segment = *segment_holding(from);
  Result<FileRange> range = segment->read(from, limit, max_bytes, first_batch_regardless);
  if (!segment->retired()) return range;
  env_.probes.reached("a segment is deleted under a reader");
  TRY(readable_);
  return out_of_range(from);
}

Result<std::vector<Batch>> Log::read_batches(Offset from, Offset limit, std::uint64_t max_bytes) {
  const FileRange range = TRY(read(from, limit, max_bytes, true));
  std::vector<Batch> batches;
  if (range.size == 0) return batches;
  Bytes rest = TRY(await(env_, range.file->read(range.position, range.size)));
  do {
    Result<Batch> batch = parse_batch(rest);
    if (!batch) {
      return fail(ErrorCode::kafka_storage_error, "{} is damaged after offset {}: {}", folder_,
                  from, batch.error().message);
    }
    rest = rest.from(batch->header.size());
    batches.push_back(std::move(batch).value());
  } while (!rest.empty());
  return batches;
}

Result<std::optional<TimedOffset>> Log::find_time(Timestamp time, Offset limit) {
  for (Offset from = start_; from < limit; from = std::max(from, start_)) {
    TRY(readable_);
    const auto candidate =
        std::find_if(segment_holding(from), segments_.cend(), [&](auto& segment) {
          return segment->end() > from && segment->summary().max_timestamp >= time;
        });
    if (candidate == segments_.end() || (*candidate)->base() >= limit) break;

    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a trim may come during the wait.
    const std::shared_ptr<Segment> segment = *candidate;
    auto found = segment->find_time(time, from);
    if (segment->retired()) continue;
    if (!found) return found;
    if (!*found) {
      from = segment->end();
    } else if ((*found)->offset >= start_) {
      return (*found)->offset < limit ? *found : std::nullopt;
    }
  }
  return std::nullopt;
}

Timestamp Log::max_timestamp() const {
  Timestamp greatest;
  for (const auto& segment : segments_) {
    greatest = std::max(greatest, segment->summary().max_timestamp);
  }
  return greatest;
}

void Log::request_trim(Offset offset) {
  invariant(offset <= written_, "only what is written is trimmed");
  if (offset <= trim_to_ || truncating_ || !writable_) return;
  trim_to_ = offset;
  if (offset == end()) roll();
  must_save_ = true;
  committer_.request_checkpoint();
}

Result<void> Log::trim(Offset offset) {
  invariant(!truncating_, "a log is trimmed by its leader, and truncated by a follower");
  request_trim(offset);
  wait(env_, progress_, [&] { return start_ >= offset || !writable_; });
  return start_ >= offset ? Result<void>{} : writable_;
}

void Log::expire_producers(std::chrono::milliseconds lifetime) {
  if (truncating_ || !writable_) return;
  if (!producers_.expire(env_.clock.wall(), lifetime)) return;
  env_.probes.reached("a producer expires");
  must_save_ = true;
}

void Log::close(const Error& reason) {
  readable_ = reason;
  must_save_ = false;
  refuse_writes(reason);
  for (const auto& segment : segments_) segment->retire();
}

void Log::refuse_writes(const Error& reason) {
  writable_ = readable_ ? reason : readable_.error();
  progress_.notify();
}

void Log::wait_until_idle() {
  wait(env_, idle_, [&] { return leases_ == 0; });
}

Log::Lease::~Lease() {
  if (log_ && --log_->leases_ == 0) log_->idle_.notify();
}

}  // namespace reprise
