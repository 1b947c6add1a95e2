#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/record/records.hpp"
#include "net/client/abort_filter.hpp"
#include "net/client/group.hpp"

namespace reprise::client {

// A consumer's place in one partition, and the records that it has fetched ahead. It does no I/O.
struct Cursor {
  struct Fetched : Record {
    LeaderEpoch epoch;  // Of its batch.
  };

  TopicId topic_id;        // The topic to which the rest belongs.
  bool is_placed = false;  // The group's offset has been heard, or no longer matters.
  Offset next_fetch;       // Unknown until a seek, the group or auto.offset.reset has set it.
  LeaderEpoch last_epoch;  // Of the batch before that offset.
  std::deque<Fetched> fetched;
  LeaderEpoch served_in;         // The epoch of the leader that those came from.
  std::optional<Error> error;    // To be reported after those.
  std::uint64_t generation = 0;  // An answer to a request from an earlier one is void.

  Offset position() const { return fetched.empty() ? next_fetch : fetched.front().offset; }
  CommittedOffset to_commit() const;
  bool wants_more() const { return fetched.empty() && !error; }

  void move_to(Offset offset);
  // Takes the whole batches, and checks them. The broker may have cut the last one short. The
  // position moves past all that holds nothing to read: markers, aborted and compacted records.
  Result<void> absorb(const Bytes& batches, AbortFilter filter = {});
  std::vector<Record> take(std::ptrdiff_t most);
};

}  // namespace reprise::client
