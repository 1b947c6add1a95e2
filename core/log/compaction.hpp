// What compaction leaves in a log besides fewer records.
//
// No checksum covers a batch's offset, so it is checked against the end of the batch before. Gaps
// do not weaken that: every one is on record, on disk and on its way to a follower, and a batch
// must begin exactly where the batch or the gap before it ends.
#pragma once

#include <algorithm>
#include <vector>

#include "core/log/leader_epochs.hpp"
#include "core/log/sealed.hpp"

namespace reprise {

struct CompactionMarks {
  // This replica's cleaner has dealt with every key below.
  Offset compacted_below{0};
  // Compaction, here or on a log that this one was copied from, may have dropped records below the
  // first, and tombstones and markers below the second.
  Offset sparse_below{0};
  Offset purged_below{0};
  // When the first tombstone or marker that is still here may go, if there is one.
  Timestamp purge_due;

  void raise_to(const CompactionMarks& other) {
    compacted_below = std::max(compacted_below, other.compacted_below);
    sparse_below = std::max(sparse_below, other.sparse_below);
    purged_below = std::max(purged_below, other.purged_below);
    const bool is_sooner = other.purge_due.known() && other.purge_due < purge_due;
    if (is_sooner || !purge_due.known()) purge_due = other.purge_due;
  }
  void lower_to(Offset end) {
    compacted_below = std::min(compacted_below, end);
    sparse_below = std::min(sparse_below, end);
    purged_below = std::min(purged_below, end);
  }

  void fields(auto& f) {
    f(compacted_below);
    f(sparse_below);
    f(purged_below);
    f(purge_due);
  }
  bool operator==(const CompactionMarks&) const = default;
};

// The offsets from `from` up to, and without, `to`: their batches are gone.
struct Gap {
  static constexpr Format format{"RPGP", 1};

  Offset from;
  Offset to;

  Offset last_offset() const { return to - 1; }

  void fields(auto& f) {
    f(from);
    f(to);
  }
  bool operator==(const Gap&) const = default;
};

// What a copy needs beside some batches: the gaps before, between and after them, in order. An
// epoch may begin in a gap, and two logs that disagreed on that could not find where they diverge.
struct Omissions {
  std::vector<Gap> gaps;
  std::vector<EpochStart> epochs;

  void fields(auto& f) {
    f(gaps);
    f(epochs);
  }
};

}  // namespace reprise
