// Kafka's record batch, format 2: a header of 61 bytes, then the records, perhaps compressed.
#pragma once

#include <cstdint>

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"
#include "core/base/result.hpp"

namespace reprise {

enum class Compression : std::uint8_t { none = 0, gzip = 1, snappy = 2, lz4 = 3, zstd = 4 };

struct BatchHeader {
  static constexpr std::size_t encoded_size = 61;
  // The bytes up to and including `length`, which it does not count.
  static constexpr std::size_t prefix_size = 12;

  static constexpr std::uint16_t compression_bits = 0x07;
  static constexpr std::uint16_t log_append_time_bit = 0x08;
  static constexpr std::uint16_t transactional_bit = 0x10;
  static constexpr std::uint16_t control_bit = 0x20;
  static constexpr std::uint16_t delete_horizon_bit = 0x40;

  Offset base_offset{0};
  std::int32_t length = 0;
  LeaderEpoch leader_epoch;
  std::int8_t magic = 2;
  // Covers all that follows it, and so neither the offset nor the epoch that a leader assigns.
  std::uint32_t crc = 0;
  std::uint16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  Timestamp base_timestamp;
  Timestamp max_timestamp;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::int32_t base_sequence = -1;
  std::int32_t record_count = 0;

  // Of the whole batch, header included.
  std::size_t size() const { return prefix_size + static_cast<std::size_t>(length); }
  Offset last_offset() const { return base_offset + last_offset_delta; }
  Offset next_offset() const { return last_offset() + 1; }

  Compression compression() const { return Compression(attributes & compression_bits); }
  bool has_log_append_time() const { return (attributes & log_append_time_bit) != 0; }
  bool is_transactional() const { return (attributes & transactional_bit) != 0; }
  bool is_control() const { return (attributes & control_bit) != 0; }
  // If so, base_timestamp says from when compaction may drop the batch's tombstones, or its marker.
  bool has_delete_horizon() const { return (attributes & delete_horizon_bit) != 0; }

  bool operator==(const BatchHeader&) const = default;
};

// The header stands apart so that a leader can fill it in while the records stay where they
// arrived.
struct Batch {
  BatchHeader header;
  Bytes records;

  // What the header's crc ought to be.
  std::uint32_t checksum() const;
  // Makes the header's codec, length and checksum fit these.
  void set_records(Bytes packed, Compression codec);
  // Header and records, copied into one piece.
  Bytes encode() const;
};

Bytes encode_header(const BatchHeader& header);

// Reads the header at the start of `bytes`. Refuses one that is cut short or cannot be a header of
// format 2, so size() and next_offset() of the result are safe to use.
Result<BatchHeader> parse_header(ByteView bytes);

// Reads the batch at the start of `bytes` and verifies its checksum. More may follow it.
Result<Batch> parse_batch(const Bytes& bytes);

}  // namespace reprise
