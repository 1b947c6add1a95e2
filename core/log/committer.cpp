#include "core/log/committer.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Bounds what recovery has to read, however fast the logs grow.
constexpr std::size_t most_unsaved_bytes = 128 * 1024 * 1024;

constexpr std::chrono::seconds pause_before_unhurried_checkpoint{1};
constexpr std::chrono::milliseconds pause_before_notes_are_synced{10};

}  // namespace

void Committer::start() {
  tasks_.spawn([this] { keep_writing(); });
  tasks_.spawn([this] { keep_syncing(); });
  tasks_.spawn([this] { keep_checkpointing(); });
}

void Committer::add(const std::shared_ptr<Log>& log) {
  logs_.emplace(log->identity().id, log);
  if (!health_) log->refuse_writes(health_.error());
}

void Committer::remove(const Log& log) {
  logs_.erase(log.identity().id);
}

std::vector<std::shared_ptr<Log>> Committer::logs() const {
  std::vector<std::shared_ptr<Log>> all;
  all.reserve(logs_.size());
  for (const auto& [id, log] : logs_) all.push_back(log);
  return all;
}

void Committer::queue_write(Log::Lease log) {
  to_write_.push_back(std::move(log));
  write_queued_.notify();
}

void Committer::queue_sync(Log::Lease log) {
  to_sync_.push_back(std::move(log));
  sync_queued_.notify();
}

void Committer::keep_writing() {
  for (;;) {
    wait(env_, write_queued_, [&] { return !to_write_.empty(); });
    const std::vector<Log::Lease> logs = std::exchange(to_write_, {});
    const auto write = [&](std::size_t i) {
      check(logs[i]->write());
      return Result<void>{};
    };
    run_concurrently(env_, logs.size(), write).value();
  }
}

void Committer::keep_syncing() {
  for (;;) {
    const auto has_work = [&] { return !to_sync_.empty(); };
    if (notes_due_ && health_) {
      wait_until(env_, sync_queued_, *notes_due_, has_work);
    } else {
      wait(env_, sync_queued_, has_work);
    }
    const Instant began = env_.clock.now();
    const std::vector<Log::Lease> logs = std::exchange(to_sync_, {});
    check(sync_round(logs));
    if (!logs.empty()) round_times_.add(env_.clock.now() - began);
    if (journal_.half_full() || unsaved_bytes_ > most_unsaved_bytes) request_checkpoint();
  }
}

Result<void> Committer::sync_round(const std::vector<Log::Lease>& logs) {
  TRY(health_);
  std::vector<JournalEntry> entries;
  std::vector<Log*> journaled;
  std::vector<Log*> in_place;
  std::uint64_t room = journal_.room();
  for (const Log::Lease& log : logs) {
    std::optional<JournalEntry> entry = log->take_journal_entry();
    if (!log->writable_ || (entry && entry->batches.empty())) continue;
    if (entry && Journal::cost_of(*entry) <= room) {
      room -= Journal::cost_of(*entry);
      entries.push_back(std::move(*entry));
      journaled.push_back(&*log);
    } else {
      in_place.push_back(&*log);
    }
  }

  // The journal is job 0, which starts before any other task can change its room.
  const std::size_t first_in_place = entries.empty() && !notes_are_due() ? 0 : 1;
  TRY(run_concurrently(env_, first_in_place + in_place.size(), [&](std::size_t job) {
    if (job < first_in_place) return journal(std::move(entries), journaled);
    return in_place[job - first_in_place]->sync_segments();
  }));
  return note_synced(in_place);
}

Result<void> Committer::journal(std::vector<JournalEntry> entries, const std::vector<Log*>& logs) {
  std::vector<Offset> ends;
  ends.reserve(entries.size());
  for (const JournalEntry& entry : entries) ends.push_back(entry.end);
  if (!entries.empty()) TRY(journal_.append(std::move(entries)));
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i]->publish_synced(ends[i]);
  if (!notes_are_due()) return {};
  notes_due_.reset();
  return journal_.sync_notes();
}

// Lets recovery tell a damaged batch from a torn one. No record is lost with these notes, so no
// answer waits for their sync.
Result<void> Committer::note_synced(const std::vector<Log*>& logs) {
  if (logs.empty()) return {};
  std::vector<JournalEntry> notes;
  notes.reserve(logs.size());
  for (const Log* log : logs) notes.push_back(log->note_of(log->synced()));
  if (!notes_due_) notes_due_ = env_.clock.after(pause_before_notes_are_synced);
  return journal_.note(std::move(notes));
}

void Committer::request_checkpoint() {
  checkpoint_wanted_ = true;
  checkpoint_news_.notify();
}

void Committer::request_checkpoint_soon() {
  if (!std::exchange(checkpoint_wanted_soon_, true)) checkpoint_news_.notify();
}

Result<void> Committer::checkpoint() {
  const std::uint64_t next = checkpoints_begun_ + 1;
  request_checkpoint();
  wait(env_, checkpoint_news_, [&] { return checkpoints_done_ >= next || !health_; });
  return health_;
}

Result<void> Committer::checkpoint_everything() {
  for (const auto& [id, log] : logs_) log->set_caching(false);
  return checkpoint();
}

void Committer::keep_checkpointing() {
  const auto has_news = [](const auto& entry) { return entry.second->has_news(); };
  for (;;) {
    const Instant due = env_.clock.after(checkpoint_interval_);
    const Instant rested = std::min(due, env_.clock.after(pause_before_unhurried_checkpoint));
    wait_until(env_, checkpoint_news_, due,
               [&] { return checkpoint_wanted_ || checkpoint_wanted_soon_; });
    wait_until(env_, checkpoint_news_, rested, [&] { return checkpoint_wanted_; });
    if (!health_) return;
    const bool wanted = checkpoint_wanted_ || checkpoint_wanted_soon_;
    checkpoint_wanted_ = checkpoint_wanted_soon_ = false;
    if (!wanted && std::ranges::none_of(logs_, has_news)) continue;

    ++checkpoints_begun_;
    check(take_checkpoint());
    ++checkpoints_done_;
    checkpoint_news_.notify();
  }
}

Result<void> Committer::take_checkpoint() {
  // No wait between the new generation and the captures, which so cover all of the old one.
  Checkpoint checkpoint{.journal_generation = journal_.begin_generation(), .logs = absent_};
  unsaved_bytes_ = 0;
  std::vector<Log::Lease> changed;
  for (const auto& [id, log] : logs_) {
    if (log->has_news()) {
      changed.emplace_back(*log);
    } else {
      checkpoint.logs.push_back(log->as_last_saved());
    }
  }
  const std::size_t unchanged = checkpoint.logs.size();
  for (const Log::Lease& log : changed) checkpoint.logs.push_back(log->capture());
  const std::span<SavedLog> captured = std::span{checkpoint.logs}.subspan(unchanged);

  TRY(run_concurrently(env_, changed.size(),
                       [&](std::size_t i) { return changed[i]->flush(captured[i]); }));
  TRY(health_);
  TRY(replace_file(env_, folder_, Checkpoint::file_name, seal(checkpoint)));
  journal_.on_checkpointed();
  return run_concurrently(env_, changed.size(), [&](std::size_t i) {
    return changed[i]->on_saved(std::move(captured[i]));
  });
}

void Committer::check(const Result<void>& outcome) {
  if (!outcome) fail(outcome.error());
}

void Committer::fail(const Error& cause) {
  if (!health_) return;
  health_ = Error{ErrorCode::kafka_storage_error, cause.message};
  env_.log.error("{}; {} takes no more writes until it has been opened again", cause.message,
                 folder_);
  for (const auto& [id, log] : logs_) log->refuse_writes(health_.error());
  checkpoint_news_.notify();
  failure_.notify();
}

}  // namespace reprise
