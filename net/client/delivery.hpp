#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/record/records.hpp"

namespace reprise::client {

struct ProducerRecord {
  std::string topic;
  std::optional<std::int32_t> partition;  // Left out, it follows from the key.
  Timestamp timestamp;                    // Left out, it is now.
  std::optional<Bytes> key;
  std::optional<Bytes> value;
  std::vector<RecordHeader> headers;
};

// What became of a record.
struct Delivery {
  std::optional<Error> error;
  // A record that failed may be in the log all the same, or get there later.
  bool maybe_written = false;

  TopicId topic_id;
  std::int32_t partition = 0;
  Offset offset;  // Unknown with acks=0.
  Timestamp timestamp;
};

// Called once, in one of the producer's tasks. It must neither wait nor call the producer.
using OnDelivery = std::function<void(const Delivery&)>;

}  // namespace reprise::client
