#pragma once

#include <cstdint>

#include "core/base/ids.hpp"

namespace reprise {

// Something that a node has done to one of its logs, or claims of it. The metadata log is a
// partition like any other here.
struct Fact {
  enum class Kind {
    // From the log itself.
    recovered,  // It was found whole, and synced, up to `offset`.
    damaged,    // It claims nothing, until it is cut or restarted.
    created,    // It is new and empty, whatever was in its place.
    removed,
    appended,   // A batch from `offset` to `end`, of `epoch`, with `checksum`.
    synced,     // All below `offset` survives a power loss.
    cut,        // It now ends at `offset`.
    restarted,  // It holds nothing, and goes on at `offset`.
    compacted,  // Its batches from `offset` to `end` may have lost records, or be gone.
    // From its owner.
    leads,      // In `epoch`, which begins at `offset`.
    committed,  // All below `offset` is committed, as the node knows in `epoch`.
  };

  Kind kind = Kind::recovered;
  PartitionId partition;
  Offset offset;
  LeaderEpoch epoch;
  Offset end;
  std::uint32_t checksum = 0;
};

}  // namespace reprise
