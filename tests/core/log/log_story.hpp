#pragma once

#include <optional>
#include <vector>

#include "tests/core/log/log_rig.hpp"

namespace reprise {

// All that a log has held since it last started afresh, what was trimmed or compacted away too.
struct LogStory {
  // A doomed batch goes if the rewrite that is under way is swapped in.
  enum class Fate { kept, doomed, gone };
  struct Entry {
    Batch batch;
    Fate fate = Fate::kept;

    Offset base() const { return batch.header.base_offset; }
    Offset end() const { return batch.header.next_offset(); }
  };

  LogOrigin origin;
  std::vector<Entry> entries;

  Offset end() const { return entries.empty() ? origin.offset : entries.back().end(); }
  // The log ends no lower if it is cut at `offset`.
  Offset boundary_below(Offset offset) const;
  LeaderEpoch epoch_before(Offset offset) const;
  ProducerSnapshot producers_at(Offset offset) const;

  // Dooms the batch, unless a producer's sequence or a transaction's outcome needs it.
  bool doom(Offset base);
  void settle_doom(Fate fate);
  // After a crash, by what the log holds.
  void settle_doom(Log& log);

  // Objects with invariant(). The log's trims and swaps may take effect at any wait.
  void verify(const OpenLog& open, std::uint32_t draw) const;

 private:
  std::size_t index_of(Offset base) const;
  const Entry* marker_of(std::size_t index) const;
  void verify_batches(Log& log, std::uint32_t draw) const;
  void verify_time(Log& log, Timestamp time) const;
  void verify_last_stable(const Log& log) const;
  void verify_stable_reads(const OpenLog& open, std::uint32_t draw) const;
};

}  // namespace reprise
