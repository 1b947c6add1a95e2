// The steps by which the Committer takes a Log from appended to written, synced and saved.
#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/committer.hpp"
#include "core/log/segment_files.hpp"

namespace reprise {
namespace {

// Above this, writing the bytes twice costs more than syncing one more file. See
// docs/performance.md.
constexpr std::size_t most_bytes_journaled = 64 * 1024;

// A segment that was deleted meanwhile has nothing left to lose.
Result<void> unless_retired(const Segment& segment, const Result<void>& outcome) {
  return segment.retired() ? Result<void>{} : outcome;
}

}  // namespace

Result<void> Log::write() {
  queued_for_write_ = false;
  const Offset target = end();
  while (written_ < target && writable_) {
    const std::shared_ptr<Segment> segment = *segment_holding(written_);
    const Segment::Unwritten unwritten = segment->take_unwritten();
    const Result<void> outcome = segment->write(unwritten);
    if (!outcome) return unless_retired(*segment, outcome);
    written_ = unwritten.end;
    raise_held();
    keep_for_journal(unwritten.pieces);
  }
  notify();
  const bool has_marker = !unsynced_markers_.empty() && unsynced_markers_.front() < written_;
  if (!caching() || has_marker) request_sync();
  return {};
}

void Log::keep_for_journal(const std::vector<Bytes>& pieces) {
  if (caching()) {
    for_journal_.reset();
    return;
  }
  committer_.count_unsaved(total_size(pieces));
  if (!for_journal_) return;
  std::vector<Bytes>& kept = for_journal_->batches;
  kept.insert(kept.end(), pieces.begin(), pieces.end());
  if (total_size(kept) > most_bytes_journaled) for_journal_.reset();
}

void Log::request_sync() {
  if (!std::exchange(queued_for_sync_, true)) committer_.queue_sync(Lease{*this});
}

// Nothing if the segments must be synced instead. Either way, the next entry starts here.
std::optional<JournalEntry> Log::take_journal_entry() {
  queued_for_sync_ = false;
  std::optional<JournalEntry> kept = std::exchange(for_journal_, JournalEntry{identity_.id});
  if (!kept || unsaved_gap_) return std::nullopt;
  JournalEntry entry = note_of(written_);
  entry.batches = std::move(kept->batches);
  return entry;
}

JournalEntry Log::note_of(Offset synced) const {
  return {.log = identity_.id, .end = synced, .epochs = epochs_.between(saved_.end(), synced)};
}

Result<void> Log::sync_segments() {
  const Offset target = written_;
  if (target > synced_in_place_) TRY(sync_segments_below(target));
  publish_synced(target);
  return {};
}

Result<void> Log::sync_segments_below(Offset target) {
  const std::vector touched(segment_holding(synced_in_place_), segment_holding(target - 1) + 1);
  for (const auto& segment : touched) {
    const Result<void> outcome = segment->sync();
    if (!outcome) TRY(unless_retired(*segment, outcome));
  }

  const Offset newest = touched.back()->base();
  if (newest > listed_ && env_.safeguards.guard_against(Safeguard::dir_not_synced)) {
    TRY(await(env_, env_.disk.sync_directory(folder_)));
    listed_ = std::max(listed_, newest);
  }
  synced_in_place_ = std::max(synced_in_place_, target);
  return {};
}

void Log::publish_synced(Offset offset) {
  invariant(offset <= written_, "only what is written is synced");
  offset = std::min(offset, unsaved_gap_.value_or(offset));
  if (offset <= synced_ || !writable_) return;
  synced_ = offset;
  // The journal's note of this lasts only until the next checkpoint.
  if (caching() && synced_ > saved_.end()) must_save_ = true;
  unsynced_markers_.erase(unsynced_markers_.begin(),
                          std::ranges::lower_bound(unsynced_markers_, synced_));
  raise_held();
  tell({.kind = Fact::Kind::synced, .offset = synced_});
  notify();
}

void Log::raise_held() {
  held_ = std::max(held_, synced_);
  if (!caching()) return;
  Offset cached = std::min(written_, unsaved_gap_.value_or(written_));
  if (!unsynced_markers_.empty()) cached = std::min(cached, unsynced_markers_.front());
  held_ = std::max(held_, cached);
}

SavedLog Log::as_last_saved() const {
  SavedLog saved = saved_;
  saved.committed = committed_;
  return saved;
}

// As of end(), because that is where the producers' state stands.
SavedLog Log::capture() {
  must_save_ = false;
  uncaptured_gap_.reset();
  SavedLog saved{.id = identity_.id,
                 .topic = identity_.topic,
                 .name = identity_.name.topic,
                 .partition = identity_.name.partition,
                 .start = trim_to_,
                 .synced = end(),
                 .committed = committed_,
                 .epochs = epochs_,
                 .producers = producers_.snapshot(),
                 .unstable = unstable_,
                 .marks = marks_,
                 .doubt = doubt_.capture(),
                 .truncating = cutting_,
                 .tail_is_void = tail_is_void_,
                 .files_are_void = files_are_void_};
  for (auto kept = segment_holding(trim_to_); kept != segments_.end(); ++kept) {
    saved.segments.push_back((*kept)->summary());
  }
  return saved;
}

// Makes the files hold, durably, all that `captured` says of them.
Result<void> Log::flush(const SavedLog& captured) {
  wait(env_, progress_, [&] { return written_ >= captured.end() || !writable_; });
  if (!readable_ || captured.files_are_void) return {};
  TRY(writable_);

  const Offset newest = captured.segments.back().base;
  const Offset oldest = std::min(saved_.segments.back().base, newest);
  const std::vector touched(segment_holding(oldest), segment_holding(newest) + 1);
  for (const auto& segment : touched) {
    Result<void> outcome = segment->sync();
    if (outcome) outcome = segment->flush_companions();
    if (!outcome) return unless_retired(*segment, outcome);
  }
  TRY(await(env_, env_.disk.sync_directory(folder_)));
  listed_ = std::max(listed_, newest);
  synced_in_place_ = std::max(synced_in_place_, captured.end());
  return {};
}

Result<void> Log::on_saved(SavedLog saved) {
  const bool has_new_marks = saved.marks != saved_.marks;
  saved_ = std::move(saved);
  if (!readable_) return {};
  if (unsaved_gap_) on_gaps_saved();
  publish_synced(saved_.end());
  const Offset held_before = held_;
  const bool was_caching = caching();
  doubt_.on_saved(saved_.doubt);
  raise_held();
  if (has_new_marks || held_ > held_before || (caching() && !was_caching)) notify();
  return apply_saved_trim();
}

// What was written after the capture has not been journaled, nor reported if it was synced.
void Log::on_gaps_saved() {
  unsaved_gap_ = uncaptured_gap_;
  for_journal_.reset();
  if (written_ > saved_.end()) request_sync();
}

Result<void> Log::apply_saved_trim() {
  // A cut or a swap may need what this trim would drop. It asks for the trim again when it is done.
  const Offset new_floor = saved_.segments.front().base;
  if (cutting_ || swapping_ || (saved_.start <= start_ && new_floor <= floor())) return {};
  start_ = std::max(start_, saved_.start);
  producers_.on_trim(start_);
  const Segments trimmed(segments_.cbegin(), segment_holding(new_floor));
  segments_.erase(segments_.begin(), segments_.begin() + std::ssize(trimmed));
  epochs_.forget_before(floor() - 1);
  for (const auto& segment : trimmed) segment->retire();
  forget_trimmed_damage();
  notify();
  for (const auto& segment : trimmed) TRY(remove_segment(env_, folder_, segment->base()));
  return {};
}

}  // namespace reprise
