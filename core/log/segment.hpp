#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/log/byte_ranges.hpp"
#include "core/log/fresh_tail.hpp"
#include "core/log/leader_epochs.hpp"
#include "core/log/note_file.hpp"
#include "core/log/producers.hpp"
#include "core/log/sparse_index.hpp"
#include "core/record/records.hpp"

namespace reprise {

// All that there is to know of a segment without opening its files. The checkpoint keeps it.
struct SegmentSummary {
  Offset base;
  Offset end;
  std::uint32_t size = 0;
  Timestamp first_timestamp;
  Timestamp max_timestamp;
  Offset max_timestamp_offset;  // The last offset of the first batch to reach it.
  Timestamp first_append;       // These two by the broker's clock.
  Timestamp last_append;
  std::uint32_t offset_entries = 0;
  std::uint32_t time_entries = 0;
  std::uint32_t last_indexed_position = 0;
  Timestamp last_indexed_timestamp;
  bool has_producers_file = false;
  NoteTally gaps;
  NoteTally aborts;
  Offset oldest_aborted;  // No transaction among those begins earlier.
  // Drawn when compaction wrote it, and part of its files' names until they are swapped in.
  std::uint64_t rewrite = 0;

  static SegmentSummary empty_at(Offset base) { return {.base = base, .end = base}; }
  // For a segment that is to be scanned from its first batch.
  SegmentSummary emptied() const {
    return {
        .base = base, .end = base, .has_producers_file = has_producers_file, .rewrite = rewrite};
  }

  void fields(auto& f) {
    f(base);
    f(end);
    f(size);
    f(first_timestamp);
    f(max_timestamp);
    f(max_timestamp_offset);
    f(first_append);
    f(last_append);
    f(offset_entries);
    f(time_entries);
    f(last_indexed_position);
    f(last_indexed_timestamp);
    f(has_producers_file);
    f(gaps);
    f(aborts);
    f(oldest_aborted);
    f(rewrite);
  }
};

// A run of batches in one file, with its two indexes, the notes of its gaps and its aborted
// transactions, and the producers' state at its base. A batch is appended in memory, later written,
// and later still synced. Whoever waits holds a shared_ptr. An error that is due to damage is
// corrupt_message.
class Segment {
 public:
  // Its files hold, durably, what the summary says. Their names end in `staging`.
  Segment(OpenFiles& open_files, const std::string& folder, const SegmentSummary& summary,
          std::string_view staging = {});

  const SegmentSummary& summary() const { return summary_; }
  Offset base() const { return summary_.base; }
  Offset end() const { return summary_.end; }
  // The first has no batch, and the second not even a gap.
  bool empty() const { return summary_.size == 0; }
  bool blank() const { return base() == end(); }
  const std::string& path() const { return file_.path(); }

  // Finishes this one. The next begins at its end, with `producers`.
  std::shared_ptr<Segment> successor(const Producers& producers);
  // Another over the same files, as they stood at an earlier summary, to take this one's place.
  // It has all of this one's notes, until settle_notes() or forget_notes().
  std::shared_ptr<Segment> as_it_was(const SegmentSummary& earlier) const;

  void set_producers_at_base(const ProducerSnapshot& snapshot);
  Result<ProducerSnapshot> producers_at_base();

  void append(const Batch& batch, std::int64_t index_interval);
  // The same, for a batch that readers may be waiting for.
  void append_fresh(const Batch& batch, std::int64_t index_interval, FreshCopies& copies);
  // Leaves a gap from its end up to `offset`.
  void skip_to(Offset offset);
  void note_abort(const AbortNote& note);
  std::size_t unstored_notes() const { return gaps_.unstored() + aborts_.unstored(); }
  // It takes no more batches.
  void finish();

  struct Unwritten {
    std::uint32_t position = 0;
    std::vector<Bytes> pieces;
    Offset end;
  };
  Unwritten take_unwritten();
  Result<void> write(const Unwritten& unwritten);

  // What has been written. Names are synced with their folder. A failure is final.
  Result<void> sync();
  // The indexes, the notes, and the producers' state.
  Result<void> flush_companions();

  // For a replacement. The first gives it the age of what it replaces. The second gives its files
  // their lasting names, in place of any that had them, but does not sync the folder.
  void inherit_times(const SegmentSummary& first, const SegmentSummary& last);
  Result<void> unstage();

  // Whole batches, from the one that holds `from` up to the one that holds `limit`.
  struct Selection {
    Offset from;
    Offset limit;
    std::uint64_t max_bytes = 0;
    bool first_batch_regardless = false;
  };
  // Batches that follow one another, from offset `first`, and all below `next`. If there are none,
  // `next` is where to look instead, or else the selection's `from`.
  struct Run {
    FileRange range;
    Offset first;
    Offset next;
  };
  // Both stop before a bad batch, and fail only if it is the first. read() checks only bytes that
  // this process has neither written nor checked. The second adds the batches to `batches`.
  Result<Run> read(const Selection& selection, const LeaderEpochs& epochs);
  Result<Run> read_batches(const Selection& selection, const LeaderEpochs& epochs,
                           std::vector<Batch>& batches);
  // What read() has found, if it is in this segment and is better sent from memory.
  std::optional<Bytes> fresh_bytes_of(const FileRange& range) const;
  // Those that overlap the offsets from `from` up to, and without, `to`.
  Result<std::vector<Gap>> gaps_between(Offset from, Offset to);
  // The first few whose markers are at or after `offset`.
  Result<std::vector<AbortNote>> aborts_from(Offset offset);
  Result<std::optional<TimedOffset>> find_time(Timestamp time, Offset from,
                                               const LeaderEpochs& epochs);

  // Checks all that is written. `visit` sees each good batch, and may wait.
  using BatchVisitor = std::function<void(const Batch&)>;
  Result<void> scrub(const LeaderEpochs& epochs, const BatchVisitor& visit);

  // The first that was found. From then on, nothing in the segment is served unchecked.
  const std::optional<Error>& damage() const { return damage_; }
  Error mark_damaged(std::string what);
  Error bad_batch_at(std::uint64_t position);
  // Marks it if `outcome`, of reading its bytes, tells of damage.
  template <class T>
  Result<T> noting_damage(Result<T> outcome) {
    if (outcome.code() == ErrorCode::corrupt_message) mark_damaged(outcome.error().message);
    return outcome;
  }

  // See file_sync.hpp.
  Result<void> distrust_cache();
  // Takes in the batches that the file holds after the summary's end, for as long as they are
  // whole and in sequence and `accept` agrees. Returns how many bytes of the file are left over.
  Result<std::uint64_t> scan(std::int64_t index_interval,
                             const std::function<bool(const Batch&)>& accept);
  // Before a scan for which no checkpoint counts the gaps.
  void believe_gaps(std::uint64_t file_size);
  // After a scan: takes in the gaps that follow, up to `limit`, and forgets the notes beyond.
  Result<void> settle_notes(Offset limit);
  void forget_notes();
  void forget_aborts();
  // Cuts off the notes that it has forgotten, or never counted.
  Result<void> drop_stale_notes();
  // Drops what is left over. The file is then never written again, because a socket may still be
  // sending its old pages; an empty segment starts a new one.
  Result<void> cut();

  // Closes the files for good. Operations under way may fail.
  void retire();
  bool retired() const { return file_.retired(); }

 private:
  struct Located {
    std::uint32_t position = 0;
    BatchHeader header;

    std::uint64_t end() const { return position + header.size(); }
  };
  // Where a run ends.
  struct Boundary {
    std::uint64_t position = 0;
    Offset offset;
  };
  using Wanted = std::function<bool(const Located&)>;

  void account_for(const BatchHeader& header, std::int64_t index_interval);
  void index_max_timestamp();
  std::uint32_t relative(Offset offset) const;
  void count_notes();

  Result<std::optional<Located>> walk(const SparseIndex::Predicate& is_before,
                                      const Wanted& wanted);
  Result<std::optional<Located>> batch_from(Offset offset);
  Result<Located> batch_across(std::uint64_t position);
  Result<Batch> load(const Located& batch, const LeaderEpochs& epochs);
  Result<Run> locate(const Selection& selection, const LeaderEpochs& epochs);
  Result<Run> locate_in(std::shared_ptr<File> file, const Selection& selection,
                        const LeaderEpochs& epochs);
  Result<Boundary> end_of(const Selection& selection, const Located& first);
  Result<Offset> skip_earlier_than(Timestamp time);
  Result<std::uint64_t> check(const Run& run, const LeaderEpochs& epochs,
                              const BatchVisitor& visit);

  const Env& env_;
  OpenFiles& open_files_;
  const std::string folder_;
  SegmentSummary summary_;
  LazyFile file_;
  SparseIndex offset_index_;
  SparseIndex time_index_;
  NoteFile<Gap> gaps_;
  NoteFile<AbortNote> aborts_;
  std::string producers_path_;
  std::vector<Bytes> unflushed_producers_;

  std::vector<Bytes> unwritten_;
  std::uint32_t written_size_;
  Offset written_end_;
  bool finished_ = false;
  FreshTail fresh_;

  bool syncing_ = false;
  Signal sync_ended_;
  Result<void> sync_outcome_;

  // What this process has written or checked, or will write.
  ByteRanges trusted_;
  std::optional<Error> damage_;
};

// Clients take corrupt_message for a fault of their own.
inline Error as_storage_error(const Error& error) {
  return {ErrorCode::kafka_storage_error, error.message};
}

}  // namespace reprise
