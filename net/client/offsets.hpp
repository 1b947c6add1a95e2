#pragma once

#include "core/record/records.hpp"
#include "net/client/brokers.hpp"

namespace reprise::client {

struct ListedOffset : TimedOffset {
  // Who answered, and in which epoch. A leader that is cut off does not know that it is deposed.
  Leader leader;
};

// Asks the partition's leader for the first record at or after `time`, which may also be one of the
// questions in wire::ListOffsetsRequest. The offset is unknown if there is no such record.
Result<ListedOffset> list_offset(Brokers& brokers, const TopicPartition& partition, Timestamp time,
                                 wire::Isolation isolation);

// Fails unless the partition has a leader.
Result<Route> route_to(const Brokers& brokers, const TopicPartition& partition);

}  // namespace reprise::client
