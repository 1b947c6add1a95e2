#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/record/batch.hpp"

namespace reprise {

struct RecordHeader {
  Bytes key;
  std::optional<Bytes> value;

  bool operator==(const RecordHeader&) const = default;
};

// Null and empty are different keys and values. Headers keep their order, and may repeat.
struct Record {
  Offset offset;  // Assigned by the log.
  Timestamp timestamp;
  std::optional<Bytes> key;
  std::optional<Bytes> value;
  std::vector<RecordHeader> headers;

  bool operator==(const Record&) const = default;
};

// Where a batch stands in an idempotent producer's stream.
struct ProducerSequence {
  ProducerId id;
  ProducerEpoch epoch;
  std::int32_t base_sequence = -1;
};

// A batch of one or more records, as a producer sends it: from offset 0, with its checksum.
Batch build_batch(std::span<const Record> records, Compression compression = Compression::none,
                  ProducerSequence producer = {});

// With their offsets, and the timestamps that a consumer sees.
Result<std::vector<Record>> read_records(const Batch& batch);

struct TimedOffset {
  Offset offset;
  Timestamp timestamp;

  bool operator==(const TimedOffset&) const = default;
};

// The first record whose offset is at least `from` and whose timestamp is at least `time`.
Result<std::optional<TimedOffset>> find_record(const Batch& batch, Offset from, Timestamp time);

}  // namespace reprise
