// One for each data folder, and the only code that makes its logs durable. Three tasks:
//
//   the writer       hands each log's new batches to the page cache, in one write
//   the syncer       makes all that was written durable, in rounds: small writes through the
//                    journal, with one sync for all logs; large ones by syncing their segments
//   the checkpointer now and then syncs segments and indexes, and records how far they are whole
//
// What arrives during a round waits for the next, so the busier the broker, the more a sync serves.
// Any failure is final: after a failed sync the kernel may have dropped the pages, and a second try
// would succeed without them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/base/histogram.hpp"
#include "core/env/scope.hpp"
#include "core/log/log.hpp"

namespace reprise {

class Committer {
 public:
  Committer(const Env& env, std::string folder, Journal& journal,
            std::chrono::milliseconds checkpoint_interval)
      : env_(env),
        folder_(std::move(folder)),
        journal_(journal),
        checkpoint_interval_(checkpoint_interval),
        tasks_(env) {}

  // Every log that recovery found must be added first: a checkpoint forgets the others.
  void start();
  void add(const std::shared_ptr<Log>& log);
  void remove(const Log& log);
  std::vector<std::shared_ptr<Log>> logs() const;
  // Logs whose folders were missing at start. Checkpoints keep them, because one that came back
  // unknown would have all of its bytes taken for unsynced.
  std::vector<SavedLog>& absent() { return absent_; }
  const std::vector<SavedLog>& absent() const { return absent_; }

  void queue_write(Log::Lease log);
  void queue_sync(Log::Lease log);
  void spawn(std::function<void()> body) { tasks_.spawn(std::move(body)); }
  void count_unsaved(std::size_t bytes) { unsaved_bytes_ += bytes; }

  // One that begins after this call. The second waits until it is durable.
  void request_checkpoint();
  Result<void> checkpoint();
  // The same, but no sooner than a second after the last.
  void request_checkpoint_soon();
  // Takes in the logs that cache their writes too. They then sync until they are configured again.
  Result<void> checkpoint_everything();

  void fail(const Error& cause);
  Result<void> health() const { return health_; }
  Signal& failure() { return failure_; }
  const Histogram& round_times() const { return round_times_; }

 private:
  void keep_writing();
  void keep_syncing();
  void keep_checkpointing();

  Result<void> sync_round(const std::vector<Log::Lease>& logs);
  Result<void> journal(std::vector<JournalEntry> entries, const std::vector<Log*>& logs);
  bool notes_are_due() const { return notes_due_ && env_.clock.now() >= *notes_due_; }
  Result<void> note_synced(const std::vector<Log*>& logs);
  Result<void> take_checkpoint();
  void check(const Result<void>& outcome);

  const Env& env_;
  const std::string folder_;
  Journal& journal_;
  const std::chrono::milliseconds checkpoint_interval_;
  std::map<LogId, std::shared_ptr<Log>> logs_;
  std::vector<SavedLog> absent_;

  std::vector<Log::Lease> to_write_;
  std::vector<Log::Lease> to_sync_;
  Signal write_queued_;
  Signal sync_queued_;
  // When the journal's notes are to be synced, if some are not.
  std::optional<Instant> notes_due_;
  Histogram round_times_;

  std::uint64_t checkpoints_begun_ = 0;
  std::uint64_t checkpoints_done_ = 0;
  bool checkpoint_wanted_ = false;
  bool checkpoint_wanted_soon_ = false;
  std::size_t unsaved_bytes_ = 0;
  Signal checkpoint_news_;

  Result<void> health_;
  Signal failure_;
  Scope tasks_;
};

}  // namespace reprise
