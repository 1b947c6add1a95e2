// A partition's records, in segments. Three offsets follow one another through it:
//
//   start ........ synced ........ written ........ end
//                  survives a      survives a       has its
//                  power loss      crash; readable  offsets
//
// An append moves `end` and returns at once. The Committer moves the other two, for all logs
// together: a log never writes or syncs of its own accord.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "core/log/journal.hpp"
#include "core/log/log_folder.hpp"

namespace reprise {

class Committer;
class DataFolder;
class LogCutter;
class Rewrite;
class SegmentSwap;

struct LogSettings {
  std::int64_t segment_bytes = 1 << 30;
  std::chrono::milliseconds segment_age = std::chrono::days{7};
  std::int64_t index_interval = 4096;
  // Nobody waits for this log's syncs, so it gets one only when a segment is finished. That
  // begins once a checkpoint has recorded it: see doubt.hpp.
  bool caches_writes = false;
};

// Oldest first, and never none. Each begins where the one before ends. Only the last may be blank.
using Segments = std::deque<std::shared_ptr<Segment>>;

// What a log's files were found to hold.
struct LogContents {
  SavedLog saved;
  Segments segments;
  LeaderEpochs epochs;
  Producers producers;
  UnstableTransactions unstable;
  CompactionMarks marks;
  bool differs_from_saved = false;
  // If so, one of the segments says why, and the files are as they were found.
  bool damaged = false;
};

// The oldest point from which a log's segments can be read, and all that a copy which starts there
// must know of what came before.
struct LogOrigin {
  Offset offset{0};
  LeaderEpoch epoch_before;  // Of the record before it, if there was one.
  ProducerSnapshot producers;

  void fields(auto& f) {
    f(offset);
    f(epoch_before);
    f(producers);
  }
};

// Batches, and every aborted transaction that overlaps them, as of one moment.
struct StableRange {
  FileRange records;
  std::vector<AbortedTransaction> aborted;
};

// Batches, and what else a copy needs to follow them. Where there are no gaps, that is nothing.
struct CopyRange {
  FileRange records;
  Omissions omissions;
};

class Log : public std::enable_shared_from_this<Log> {
 public:
  Log(Committer& committer, OpenFiles& open_files, FreshCopies& fresh_copies, LogIdentity identity,
      std::string folder, LogContents contents);

  void configure(const LogSettings& settings);

  const LogIdentity& identity() const { return identity_; }
  const std::string& folder() const { return folder_; }
  const Segments& segments() const { return segments_; }
  const LeaderEpochs& epochs() const { return epochs_; }
  const Producers& producers() const { return producers_; }

  Offset start() const { return start_; }
  Offset synced() const { return synced_; }
  Offset written() const { return written_; }
  // Of a log that recovery found damaged, this and epochs() are what it once claimed.
  Offset end() const { return claimed_end_.value_or(segments_.back()->end()); }

  // As safe as the settings ask: written() if a checkpoint says that this log caches its writes,
  // and else synced(). Never past a marker that is not synced. It falls only when the log is cut.
  Offset held() const { return held_; }
  bool caching() const { return doubt_.caching(); }
  // Where the first segment begins, at or below start(). epochs() reach back to the record before.
  Offset floor() const { return segments_.front()->base(); }
  // Of floor(). May wait.
  Result<LogOrigin> origin();

  // Notified when any of those moves without the caller's doing, and when the log fails or is
  // found damaged.
  Signal& progress() { return progress_; }
  // Called at the same moments, for one who follows many logs. It must not wait.
  void observe(std::function<void()> observer) { observer_ = std::move(observer); }

  // A high watermark that the next checkpoint keeps, so that a restart need not begin from nothing.
  // Never above end(): a cut or a loss lowers it.
  Offset committed() const { return committed_; }
  void note_committed(Offset offset);

  // Where the oldest transaction begins whose marker is not below committed(); else committed().
  // Never below start().
  Offset last_stable() const;

  // A cut lowers them to the new end, and a restart to 0. A follower's may lie above its end.
  const CompactionMarks& marks() const { return marks_; }
  Offset sparse_below() const { return marks_.sparse_below; }
  Offset purged_below() const { return marks_.purged_below; }
  // Those that a power loss would leave.
  const CompactionMarks& saved_marks() const { return saved_.marks; }
  // The first returns at once, and a checkpoint follows within about a second. The second waits.
  void set_marks(const CompactionMarks& marks);
  Result<void> save_marks(const CompactionMarks& marks);

  // Whether the log may lack records that it once reported as held: it ran cached and the broker
  // did not stop cleanly, or it is damaged, or it replaces one that went missing. Restarts do not
  // end that, only settle_doubt(), once the controller knows.
  bool in_doubt() const { return doubt_.stands() || damage_; }
  void settle_doubt();

  // Found by recovery, a read or the scrubber. Recovery also closes the log. Later damage leaves
  // it open, fails only the reads of what is bad, and ends when a trim removes that.
  const std::optional<Error>& damage() const { return damage_; }
  // Closes the log as damaged, for a reason that only its owner can see.
  void condemn(const Error& reason);
  // Drops, durably, all from the first bad segment on, or everything, and opens the log again.
  // Without everything, it goes on at offset 0. No appends meanwhile.
  Result<void> salvage();
  // Checks every batch. `visit` sees the good ones, and may wait. Fails for what it cannot read.
  Result<void> scrub(const Segment::BatchVisitor& visit);

  // A log on a failed disk can still be read. One that is damaged or deleted cannot.
  Result<void> readable() const { return readable_ && closed_as_damaged_ ? *damage_ : readable_; }
  Result<void> writable() const { return writable_ && closed_as_damaged_ ? *damage_ : writable_; }

  // The batch starts at end(). Never waits.
  void append(const Batch& batch);
  // For a copy, before each batch and after the last: moves end() past the gaps that hold it, if
  // any do. What follows a gap is held once a checkpoint has recorded it, which this asks for.
  void skip_gaps(const Omissions& omissions);
  // Starts a new segment, unless the last is blank.
  void roll();

  // Whole batches from the one that holds `from`, out of one segment, and none that reaches past
  // `limit`, which is at most written(). `from` is at least floor(). What this process has neither
  // written nor checked is checked first. From a gap it goes on to the next batch, in whichever
  // segment, so it finds none if a gap reaches to `limit`.
  Result<FileRange> read(Offset from, Offset limit, std::uint64_t max_bytes,
                         bool first_batch_regardless);
  // The same, for a `limit` that is at most last_stable().
  Result<StableRange> read_stable(Offset from, Offset limit, std::uint64_t max_bytes,
                                  bool first_batch_regardless);
  // The same, up to written(), for a follower. It may find gaps and no batch.
  Result<CopyRange> read_copy(Offset from, std::uint64_t max_bytes);
  // The same, in memory, with checksums verified. At least one, if there is one.
  Result<std::vector<Batch>> read_batches(Offset from, Offset limit, std::uint64_t max_bytes);
  // What a read has found, as it is cheapest to send: small, fresh batches come from memory.
  Chunk to_send(FileRange records) const;
  // Those that begin below `to` and end at or after `from`, in the order of their markers.
  Result<std::vector<AbortedTransaction>> aborted_between(Offset from, Offset to);
  // The first record at or after `time`, if it is below `limit`.
  Result<std::optional<TimedOffset>> find_time(Timestamp time, Offset limit);
  Timestamp max_timestamp() const;

  // Raises start() to `offset` once a checkpoint has made that durable, so that deleted records
  // never come back. The first returns at once, goes no further than written(), is ignored during a
  // cut, and may take a second, so that frequent calls are cheap. The second waits.
  void request_trim(Offset offset);
  Result<void> trim(Offset offset);

  // Drops, durably, the batch or gap that holds `offset` and all after it. `offset` is at least
  // floor(). No appends meanwhile.
  Result<void> truncate(Offset offset);
  // Drops everything, durably, and goes on from another log's origin. No appends meanwhile.
  Result<void> restart_at(const LogOrigin& origin);
  // One of those two, or salvage(), is under way. It goes on if its caller is cancelled, and
  // progress() tells of its end.
  bool cutting() const { return cutting_; }

  void expire_producers(std::chrono::milliseconds lifetime);

  // For good. The second waits until nobody is changing its files.
  void close(const Error& reason);
  void wait_until_idle();

 private:
  friend Committer;
  friend DataFolder;
  friend LogCutter;
  friend Rewrite;
  friend SegmentSwap;

  // Keeps the log from being idle.
  class Lease {
   public:
    explicit Lease(Log& log) : log_(log.shared_from_this()) { ++log.leases_; }
    Lease(Lease&&) = default;
    ~Lease();

    Log& operator*() const { return *log_; }
    Log* operator->() const { return log_.get(); }

   private:
    std::shared_ptr<Log> log_;
  };

  Segments::const_iterator segment_holding(Offset offset) const;
  bool should_roll(const BatchHeader& header) const;
  void skip_to(Offset offset);
  void on_growth();
  void set_caching(bool wanted);
  void save_soon();
  void notify();
  void tell(Fact fact) const;
  // Tells the first fact, and lets the later ones through.
  void introduce();

  // In log_read.cpp.
  Result<Segment::Run> read_segments(Offset from, Offset limit, auto read_from);
  Result<std::vector<AbortedTransaction>> collect_aborted(Offset from, Offset to);
  Error cut_under_reader() const;
  Error out_of_range(Offset offset) const;
  void notice_damage(const Segment& segment);
  void declare_damage(const Error& cause);
  void forget_trimmed_damage();

  // The Committer's steps, in log_commit.cpp.
  Result<void> write();
  void keep_for_journal(const std::vector<Bytes>& pieces);
  void request_sync();
  std::optional<JournalEntry> take_journal_entry();
  JournalEntry note_of(Offset synced) const;
  Result<void> sync_segments();
  Result<void> sync_segments_below(Offset target);
  void publish_synced(Offset offset);
  void raise_held();
  void on_gaps_saved();
  Result<void> apply_saved_trim();
  bool has_news() const { return must_save_ && !stays_as_saved_ && readable_; }
  SavedLog as_last_saved() const;
  SavedLog capture();
  Result<void> flush(const SavedLog& captured);
  Result<void> on_saved(SavedLog saved);
  void refuse_writes(const Error& reason);

  const Env& env_;
  Committer& committer_;
  OpenFiles& open_files_;
  FreshCopies& fresh_copies_;
  const LogIdentity identity_;
  const std::string folder_;
  LogSettings settings_;

  Segments segments_;
  LeaderEpochs epochs_;
  Producers producers_;
  UnstableTransactions unstable_;
  CompactionMarks marks_;
  SavedLog saved_;  // As in the checkpoint.
  bool must_save_;
  // Checkpoints repeat what they last said of it, and leave its files alone.
  bool stays_as_saved_ = false;
  Doubt doubt_;

  Offset start_;
  Offset trim_to_;
  Offset synced_;
  Offset written_;
  Offset held_;
  Offset committed_;
  // Synced in the segments themselves, as opposed to the journal.
  Offset synced_in_place_;
  // The base of the newest segment whose name is known to be durable.
  Offset listed_;

  std::vector<Offset> unsynced_markers_;
  // Recovery stops at a gap that the checkpoint does not know, so nothing after it counts as held
  // or synced. Where the first such gap begins, and the first that no checkpoint has even captured.
  std::optional<Offset> unsaved_gap_;
  std::optional<Offset> uncaptured_gap_;

  // What was written since the last sync, for as long as it is small enough for the journal.
  std::optional<JournalEntry> for_journal_;

  bool queued_for_write_ = false;
  bool queued_for_sync_ = false;
  bool cutting_ = false;
  bool swapping_ = false;
  std::uint64_t cuts_ = 0;
  bool tail_is_void_ = false;
  bool files_are_void_ = false;
  bool introduced_ = false;
  int leases_ = 0;

  std::optional<Error> damage_;
  // Closed to its owner. The Committer still finishes what was appended.
  bool closed_as_damaged_ = false;
  bool condemned_ = false;
  bool doubt_is_for_damage_ = false;
  std::optional<Offset> claimed_end_;

  Result<void> readable_;
  Result<void> writable_;
  std::function<void()> observer_;
  Signal progress_;
  Signal idle_;
};

}  // namespace reprise
