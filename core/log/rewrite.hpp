// Replaces a run of a log's finished segments with one that holds what its user chooses to keep:
//
//   for (;;) {
//     const std::vector<Batch> batches = TRY(rewrite->read(max_bytes));
//     if (batches.empty()) return rewrite->commit(marks);
//     for (const Batch& batch : batches) if (is_wanted(batch)) TRY(rewrite->keep(thinned(batch)));
//   }
//
// The new files have names of their own until a checkpoint lists them, and that checkpoint is the
// swap: recovery discards them before it, and finishes the renaming after it. No file that a reader
// may hold is ever changed. Leader epochs and the producers' state are untouched.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "core/log/log.hpp"

namespace reprise {

// Every call may wait. After an error, or to give up, destroy it: the log is then as it was.
class Rewrite {
 public:
  // The run begins with the segment that holds `from`. It takes in the next ones while they end at
  // or below `below`, have at most `max_bytes` together, and fit one index. Null if even the first
  // is not finished and written, or ends above `below`.
  static Result<std::unique_ptr<Rewrite>> begin(Log& log, Offset from, Offset below,
                                                std::uint64_t max_bytes);
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;
  ~Rewrite();

  Offset base() const { return originals_.front()->base(); }
  Offset end() const { return originals_.back()->end(); }
  std::size_t segment_count() const { return originals_.size(); }
  // A trim, a cut, another rewrite, damage or the log's closing has come between. An error that is
  // due to that is no cause for alarm.
  bool overtaken() const;

  // The run's next batches, verified. None at its end.
  Result<std::vector<Batch>> read(std::uint64_t max_bytes);
  // For some of the batches of the last read(), in order. Each has its original's base offset, last
  // offset and epoch, and a right checksum. The note of an aborted transaction stays if its
  // marker's record does. A marker whose transaction was open at base() leaves at least its header,
  // kept or not: whoever starts from the producers' state there must see that transaction end.
  Result<void> keep(const Batch& batch);

  // Once read() has returned none. Swaps the new segment in, and raises the log's marks in the same
  // checkpoint, sparse_below at least to end(). It goes on if its caller is cancelled.
  Result<void> commit(const CompactionMarks& marks);

 private:
  Rewrite(Log& log, Segments originals);

  Result<void> check_standing() const;
  template <class T>
  Result<T> from_original(const Segment& original, Result<T> outcome);
  Result<void> load_aborts(Segment& original, Offset from);
  Result<void> leave_endings_below(Offset offset);
  Result<void> add(const Batch& batch);
  Result<void> write_out(bool durably);
  Result<void> sync_names();

  const Env& env_;
  const std::shared_ptr<Log> log_;
  const Segments originals_;
  std::shared_ptr<Segment> replacement_;  // Null once it is the log's concern.
  Offset read_to_;
  std::set<ProducerId> open_at_base_;

  // Of the last read().
  std::deque<AbortNote> aborts_;
  std::deque<BatchHeader> endings_;

  std::size_t unwritten_bytes_ = 0;
  std::size_t unsynced_bytes_ = 0;
};

}  // namespace reprise
