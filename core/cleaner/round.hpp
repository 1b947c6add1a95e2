// One round of compaction of one replica's log. It first maps each key of the dirty part to its
// latest offset, for as far as the map has room. It then sifts the log from its start up to there,
// one run of segments at a time, oldest first. A crash between two runs leaves a sound log.
#pragma once

#include <cstdint>
#include <memory>

#include "core/replica/replica.hpp"
#include "core/replica/throttle.hpp"

namespace reprise {

struct RoundOutcome {
  Offset compacted_below;
  std::uint64_t bytes_before = 0;  // Of the segments that it rewrote.
  std::uint64_t bytes_after = 0;
};

// Goes up to `below` at most, which lies in a finished segment that is cleanable. Nothing if a
// repair, a trim or the replica's end came between.
Result<std::optional<RoundOutcome>> run_round(const Env& env, Replica& replica, Offset below,
                                              std::int64_t key_map_bytes, Throttle& throttle);

}  // namespace reprise
