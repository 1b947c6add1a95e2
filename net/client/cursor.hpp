#pragma once

#include <deque>
#include <optional>

#include "core/record/records.hpp"

namespace reprise::client {

// A consumer's place in one partition, and the records that it has fetched ahead. It does no I/O.
struct Cursor {
  TopicId topic_id;        // The topic to which the rest belongs.
  Offset next_fetch;       // Unknown until a seek, or auto.offset.reset, has set it.
  LeaderEpoch last_epoch;  // Of the batch before that offset.
  std::deque<Record> fetched;
  LeaderEpoch served_in;         // The epoch of the leader that those came from.
  std::optional<Error> error;    // To be reported after those.
  std::uint64_t generation = 0;  // An answer to a request from an earlier one is void.

  Offset position() const { return fetched.empty() ? next_fetch : fetched.front().offset; }
  bool wants_more() const { return fetched.empty() && !error; }

  void move_to(Offset offset);
  // Takes the whole batches, and checks them. The broker may have cut the last one short.
  Result<void> absorb(const Bytes& batches);
};

}  // namespace reprise::client
