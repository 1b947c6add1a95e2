#include "core/log/log.hpp"

#include <algorithm>
#include <limits>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"
#include "core/log/log_cutter.hpp"

namespace reprise {
namespace {

// Notes stay in memory until a checkpoint stores them.
constexpr std::size_t most_unstored_notes = 16 * 1024;

}  // namespace

Log::Log(Committer& committer, OpenFiles& open_files, FreshCopies& fresh_copies,
         LogIdentity identity, std::string folder, LogContents contents)
    : env_(open_files.env()),
      committer_(committer),
      open_files_(open_files),
      fresh_copies_(fresh_copies),
      identity_(std::move(identity)),
      folder_(std::move(folder)),
      segments_(std::move(contents.segments)),
      epochs_(std::move(contents.epochs)),
      producers_(std::move(contents.producers)),
      unstable_(std::move(contents.unstable)),
      marks_(contents.marks),
      saved_(std::move(contents.saved)),
      must_save_(contents.differs_from_saved),
      doubt_(env_.safeguards, saved_.doubt),
      start_(saved_.start),
      trim_to_(start_),
      synced_(saved_.end()),
      written_(segments_.back()->end()),
      held_(synced_),
      committed_(saved_.committed),
      synced_in_place_(synced_) {
  if (synced_ == written_) for_journal_ = JournalEntry{identity_.id};
  unstable_.on_committed(committed_);
  if (!contents.damaged) return;
  closed_as_damaged_ = stays_as_saved_ = true;
  claimed_end_ = std::max(saved_.synced, written_);
  committed_ = std::min(committed_, end());
  for (const auto& segment : segments_) {
    if (!damage_ && segment->damage()) declare_damage(*segment->damage());
  }
  invariant(damage_.has_value(), "a damaged log has a damaged segment");
}

void Log::configure(const LogSettings& settings) {
  settings_ = settings;
  set_caching(settings_.caches_writes);
}

void Log::set_caching(bool wanted) {
  if (wanted == doubt_.wants_caching()) return;
  doubt_.want_caching(wanted);
  must_save_ = true;
  committer_.request_checkpoint();
  if (!wanted && !cutting_ && !claimed_end_ && synced_ < written_) request_sync();
}

void Log::append(const Batch& batch) {
  invariant(writable_ && !closed_as_damaged_, "only a writable log is appended to");
  invariant(!cutting_, "a log takes no batch while it is being cut");
  const BatchHeader& header = batch.header;
  if (should_roll(header)) roll();
  epochs_.record(header.leader_epoch, header.base_offset);
  segments_.back()->append_fresh(batch, settings_.index_interval, fresh_copies_);
  if (header.is_control() && header.is_transactional()) {
    unsynced_markers_.push_back(header.base_offset);
  }
  if (const auto ended = producers_.record(batch, env_.clock.wall())) {
    if (ended->marker >= committed_) unstable_.add(*ended);
    if (ended->abort) segments_.back()->note_abort(*ended->abort);
    if (segments_.back()->unstored_notes() > most_unstored_notes) save_soon();
  }
  tell({.kind = Fact::Kind::appended,
        .offset = header.base_offset,
        .epoch = header.leader_epoch,
        .end = header.next_offset(),
        .checksum = header.crc});
  on_growth();
}

void Log::skip_gaps(const Omissions& omissions) {
  const std::vector<Gap>& gaps = omissions.gaps;
  auto gap = std::ranges::upper_bound(gaps, end(), {}, &Gap::to);
  for (; gap != gaps.end() && gap->from <= end() && gap->to > end(); ++gap) {
    auto start = std::ranges::lower_bound(omissions.epochs, end(), {}, &EpochStart::offset);
    for (; start != omissions.epochs.end() && start->offset < gap->to; ++start) {
      epochs_.extend({*start});
    }
    skip_to(gap->to);
  }
}

void Log::skip_to(Offset offset) {
  invariant(writable_ && !closed_as_damaged_ && !cutting_, "only a writable log leaves a gap");
  env_.probes.reached("a copy crosses a gap");
  const Offset from = end();
  segments_.back()->skip_to(offset);
  marks_.raise_to({.sparse_below = offset});
  tell({.kind = Fact::Kind::compacted,
        .offset = from,
        .epoch = epochs_.latest().epoch,
        .end = offset});

  if (!unsaved_gap_) unsaved_gap_ = from;
  if (!uncaptured_gap_) uncaptured_gap_ = from;
  on_growth();
}

void Log::on_growth() {
  if (uncaptured_gap_) {
    save_soon();
    // While more gaps are to come, nobody is waiting for this copy.
    if (end() >= sparse_below()) committer_.request_checkpoint();
  }
  if (!caching()) must_save_ = true;
  if (!std::exchange(queued_for_write_, true)) committer_.queue_write(Lease{*this});
}

bool Log::should_roll(const BatchHeader& header) const {
  const SegmentSummary& last = segments_.back()->summary();
  const bool too_many = header.last_offset() - last.base > std::numeric_limits<std::int32_t>::max();
  if (last.size == 0) return too_many;
  const std::int64_t age_limit = settings_.segment_age.count();
  const bool spans_too_long = last.first_timestamp.known() && header.max_timestamp.known() &&
                              header.max_timestamp.value - last.first_timestamp.value > age_limit;
  const bool too_old = env_.clock.wall().value - last.first_append.value > age_limit;
  const bool too_big = std::cmp_greater(last.size + header.size(), settings_.segment_bytes);
  return spans_too_long || too_old || too_big || too_many || env_.probes.takes("early roll");
}

void Log::roll() {
  if (segments_.back()->blank() || claimed_end_) return;
  segments_.push_back(segments_.back()->successor(producers_));
  must_save_ = true;
}

Segments::const_iterator Log::segment_holding(Offset offset) const {
  const auto later = std::ranges::upper_bound(segments_, offset, {}, &Segment::base);
  return later == segments_.begin() ? later : std::prev(later);
}

// Checkpoints take it along, and none is made for its sake.
void Log::note_committed(Offset offset) {
  committed_ = std::max(committed_, std::min(offset, end()));
  unstable_.on_committed(committed_);
}

Offset Log::last_stable() const {
  Offset stable = committed_;
  const auto hold_at = [&](Offset first) {
    if (first.known()) stable = std::min(stable, first);
  };
  hold_at(producers_.oldest_open());
  if (env_.safeguards.guard_against(Safeguard::read_past_lso)) hold_at(unstable_.oldest());
  return std::max(stable, start_);
}

void Log::set_marks(const CompactionMarks& marks) {
  if (marks == marks_ || !writable()) return;
  marks_ = marks;
  save_soon();
}

Result<void> Log::save_marks(const CompactionMarks& marks) {
  set_marks(marks);
  wait(env_, idle_, [&] { return !cutting_; });
  if (marks_ != saved_.marks && writable()) TRY(committer_.checkpoint());
  return writable();
}

// Known damage keeps the doubt, until it is salvaged.
void Log::settle_doubt() {
  if (!doubt_.stands() || damage_) return;
  doubt_.settle();
  save_soon();
}

void Log::request_trim(Offset offset) {
  offset = std::min(offset, written_);
  if (offset <= trim_to_ || cutting_ || !writable()) return;
  trim_to_ = offset;
  if (offset == end()) roll();
  save_soon();
}

Result<void> Log::trim(Offset offset) {
  wait(env_, idle_, [&] { return !cutting_; });
  request_trim(offset);
  if (start_ < trim_to_) committer_.request_checkpoint();
  wait(env_, progress_, [&] { return start_ >= std::min(offset, trim_to_) || !writable(); });
  if (start_ >= offset) return {};
  TRY(writable());
  return out_of_range(offset);
}

Result<void> Log::truncate(Offset offset) {
  if (!cutting_ && offset >= end()) return writable();
  return LogCutter::run(*this, [offset](LogCutter& cutter) { return cutter.truncate(offset); });
}

Result<void> Log::restart_at(const LogOrigin& origin) {
  const auto is_impossible = [](const ProducerState& state) {
    return !state.id.known() || !state.epoch.known();
  };
  if (!origin.offset.known() || std::ranges::any_of(origin.producers.producers, is_impossible)) {
    return fail(ErrorCode::invalid_request, "no log has such an origin at offset {}",
                origin.offset);
  }
  return LogCutter::run(*this, [origin](LogCutter& cutter) { return cutter.restart_at(origin); });
}

Result<void> Log::salvage() {
  return LogCutter::run(*this, &LogCutter::salvage);
}

void Log::expire_producers(std::chrono::milliseconds lifetime) {
  if (cutting_ || !writable()) return;
  if (!producers_.expire(env_.clock.wall(), lifetime)) return;
  env_.probes.reached("a producer expires");
  must_save_ = true;
}

void Log::close(const Error& reason) {
  readable_ = reason;
  refuse_writes(reason);
  for (const auto& segment : segments_) segment->retire();
}

void Log::refuse_writes(const Error& reason) {
  writable_ = readable_ ? reason : readable_.error();
  notify();
}

void Log::save_soon() {
  must_save_ = true;
  committer_.request_checkpoint_soon();
}

void Log::notify() {
  progress_.notify();
  if (observer_) observer_();
}

void Log::introduce() {
  introduced_ = true;
  tell({.kind = damage_ ? Fact::Kind::damaged : Fact::Kind::recovered,
        .offset = end(),
        .epoch = epochs_.latest().epoch});
}

void Log::tell(Fact fact) const {
  if (!introduced_) return;
  fact.partition = identity_.partition();
  env_.probes.witness(fact);
}

void Log::wait_until_idle() {
  wait(env_, idle_, [&] { return leases_ == 0 && !cutting_ && !swapping_; });
}

Log::Lease::~Lease() {
  if (log_ && --log_->leases_ == 0) log_->idle_.notify();
}

}  // namespace reprise
