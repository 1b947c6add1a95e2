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
    keep_for_journal(unwritten.pieces);
  }
  progress_.notify();
  if (!settings_.caches_writes) request_sync();
  return {};
}

void Log::keep_for_journal(const std::vector<Bytes>& pieces) {
  if (settings_.caches_writes) {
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
  std::optional<JournalEntry> entry = std::exchange(for_journal_, JournalEntry{identity_.id});
  if (entry) entry->end = written_;
  return entry;
}

Result<void> Log::sync_segments() {
  const Offset target = written_;
  if (target <= synced_in_place_) return {};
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
  publish_synced(target);
  return {};
}

void Log::publish_synced(Offset offset) {
  invariant(offset <= written_, "only what is written is synced");
  if (offset <= synced_ || !writable_) return;
  synced_ = offset;
  progress_.notify();
}

// As of end(), because that is where the producers' state stands.
SavedLog Log::capture() {
  must_save_ = false;
  SavedLog saved{.id = identity_.id,
                 .topic = identity_.topic,
                 .partition = identity_.name.partition,
                 .start = trim_to_,
                 .synced = end(),
                 .epochs = epochs_,
                 .producers = producers_.snapshot(),
                 .truncating = truncating_};
  for (auto kept = segment_holding(trim_to_); kept != segments_.end(); ++kept) {
    saved.segments.push_back((*kept)->summary());
  }
  return saved;
}

// Makes the files hold, durably, all that `captured` says of them.
Result<void> Log::flush(const SavedLog& captured) {
  wait(env_, progress_, [&] { return written_ >= captured.end() || !writable_; });
  if (!readable_) return {};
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
  publish_synced(captured.end());
  return {};
}

Result<void> Log::on_saved(SavedLog saved) {
  saved_ = std::move(saved);
  if (saved_.start <= start_ || !readable_) return {};

  start_ = saved_.start;
  epochs_.forget_before(start_);
  producers_.on_trim(start_);
  const Segments trimmed(segments_.cbegin(), segment_holding(saved_.segments.front().base));
  segments_.erase(segments_.begin(), segments_.begin() + std::ssize(trimmed));
  progress_.notify();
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
