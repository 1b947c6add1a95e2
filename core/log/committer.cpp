#include "core/log/committer.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Bounds what recovery has to read, however fast the logs grow.
constexpr std::size_t most_unsaved_bytes = 128 * 1024 * 1024;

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
    for (const Log::Lease& log : std::exchange(to_write_, {})) check(log->write());
  }
}

void Committer::keep_syncing() {
  for (;;) {
    wait(env_, sync_queued_, [&] { return !to_sync_.empty(); });
    check(sync_round(std::exchange(to_sync_, {})));
    if (journal_.half_full() || unsaved_bytes_ > most_unsaved_bytes) request_checkpoint();
  }
}

Result<void> Committer::sync_round(const std::vector<Log::Lease>& logs) {
  std::vector<JournalEntry> entries;
  std::vector<Log*> journaled;
  std::vector<Log*> in_place;
  std::uint64_t room = journal_.room();
  for (const Log::Lease& log : logs) {
    std::optional<JournalEntry> entry = log->take_journal_entry();
    if (!log->writable() || (entry && entry->batches.empty())) continue;
    if (entry && Journal::cost_of(*entry) <= room) {
      room -= Journal::cost_of(*entry);
      entries.push_back(std::move(*entry));
      journaled.push_back(&*log);
    } else {
      in_place.push_back(&*log);
    }
  }

  // The journal is job 0, which starts before any other task can change its room.
  const std::size_t first_in_place = entries.empty() ? 0 : 1;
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
  TRY(journal_.append(std::move(entries), Journal::Durability::synced));
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i]->publish_synced(ends[i]);
  return {};
}

// Lets recovery tell a damaged batch from a torn one. Nothing is lost with these notes, so they are
// not worth a sync of their own.
Result<void> Committer::note_synced(const std::vector<Log*>& logs) {
  std::vector<JournalEntry> notes;
  notes.reserve(logs.size());
  for (const Log* log : logs) notes.push_back({log->identity().id, log->synced()});
  if (notes.empty() || notes.size() * Journal::cost_of(notes.front()) > journal_.room()) return {};
  return journal_.append(std::move(notes), Journal::Durability::written);
}

void Committer::request_checkpoint() {
  checkpoint_wanted_ = true;
  checkpoint_news_.notify();
}

Result<void> Committer::checkpoint() {
  const std::uint64_t next = checkpoints_begun_ + 1;
  request_checkpoint();
  wait(env_, checkpoint_news_, [&] { return checkpoints_done_ >= next || !health_; });
  return health_;
}

Result<void> Committer::checkpoint_everything() {
  for (const auto& [id, log] : logs_) {
    if (log->writable() && log->end() > log->saved_.end()) log->must_save_ = true;
  }
  return checkpoint();
}

void Committer::keep_checkpointing() {
  const auto has_news = [](const auto& entry) { return entry.second->must_save_; };
  for (;;) {
    const Instant due = env_.clock.after(checkpoint_interval_);
    wait_until(env_, checkpoint_news_, due, [&] { return checkpoint_wanted_; });
    if (!health_) return;
    if (!std::exchange(checkpoint_wanted_, false) && std::ranges::none_of(logs_, has_news)) {
      continue;
    }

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
    if (log->must_save_) changed.emplace_back(*log);
  }
  for (const auto& [id, log] : logs_) {
    if (!log->must_save_) checkpoint.logs.push_back(log->saved_);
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
  env_.log.error("{}; {} takes no more writes until the broker restarts", cause.message, folder_);
  for (const auto& [id, log] : logs_) log->refuse_writes(health_.error());
  checkpoint_news_.notify();
}

}  // namespace reprise
