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
    if (caching()) held_ = written_;
    keep_for_journal(unwritten.pieces);
  }
  notify();
  if (!caching()) request_sync();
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
  if (!kept) return std::nullopt;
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
  if (offset <= synced_ || !writable_) return;
  synced_ = offset;
  held_ = std::max(held_, synced_);
  tell({.kind = Fact::Kind::synced, .offset = synced_});
  notify();
}

SavedLog Log::as_last_saved() const {
  SavedLog saved = saved_;
  saved.committed = committed_;
  return saved;
}

// As of end(), because that is where the producers' state stands.
SavedLog Log::capture() {
  must_save_ = false;
  SavedLog saved{.id = identity_.id,
                 .topic = identity_.topic,
                 .name = identity_.name.topic,
                 .partition = identity_.name.partition,
                 .start = trim_to_,
                 .synced = end(),
                 .committed = committed_,
                 .epochs = epochs_,
                 .producers = producers_.snapshot(),
                 .doubt = doubt_.capture(),
                 .truncating = cutting_,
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
  saved_ = std::move(saved);
  if (!readable_) return {};
  publish_synced(saved_.end());
  const bool was_caching = caching();
  doubt_.on_saved(saved_.doubt);
  if (caching() && !was_caching) {
    held_ = written_;
    notify();
  }

  // A cut may need what this trim would drop. It asks for the trim again when it is done.
  const Offset new_floor = saved_.segments.front().base;
  if (cutting_ || (saved_.start <= start_ && new_floor <= floor())) return {};
  start_ = std::max(start_, saved_.start);
  producers_.on_trim(start_);
  const Segments trimmed(segments_.cbegin(), segment_holding(new_floor));
  segments_.erase(segments_.begin(), segments_.begin() + std::ssize(trimmed));
  epochs_.forget_before(floor() - 1);
  notify();
  return remove_files(trimmed);
}

Result<void> Log::remove_files(const Segments& segments) {
  for (const auto& segment : segments) segment->retire();
  for (const auto& segment : segments) {
    for (const std::string_view suffix : segment_suffixes) {
      const std::string path = path_in(folder_, segment_file_name(segment->base(), suffix));
      TRY(await(env_, env_.disk.remove(path)));
    }
  }
  return {};
}

}  // namespace reprise
