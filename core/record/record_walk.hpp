// The one reader of the records inside a batch. Each is a length and then, with varints for
// numbers:
//
//   attributes, timestamp delta, offset delta, key, value, header count, (key, value)...
//
// The walk checks that structure and says where things lie, but copies nothing. It is on the path
// of every produced record, hence inline.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "core/record/compression.hpp"

namespace reprise {

// A batch's length is 32 bits, so no producer can have compressed more.
inline constexpr std::size_t largest_content = std::numeric_limits<std::int32_t>::max();

// A place in the uncompressed records.
struct Extent {
  std::size_t position = 0;
  std::int32_t size = -1;

  bool is_null() const { return size < 0; }
};

struct RecordOutline {
  std::int64_t timestamp_delta = 0;
  std::int32_t offset_delta = 0;
  Extent key;
  Extent value;
  // Where its offset delta begins, and where the record ends: the part that a rewrite leaves alone.
  std::size_t rest_position = 0;
  std::size_t end_position = 0;
};

// The first fault sticks and ends the walk, so callers ask finish() once, at the end.
class RecordWalk {
 public:
  // `records` must outlive the walk.
  RecordWalk(ByteView records, Compression codec, std::int32_t count,
             std::size_t max_uncompressed_bytes);

  // Returns false after the last record, or at a fault.
  bool next(RecordOutline& record) {
    return next(record, [](Extent, Extent) {});
  }

  // The same, calling `on_header(key, value)` for each of the record's headers.
  bool next(RecordOutline& record, auto on_header) {
    if (records_left_ <= 0 || fault_) return false;
    --records_left_;
    const std::int32_t length = get_int32();
    const std::size_t start = position();
    look_ahead(length);
    get_byte();  // Attributes, of which none is defined.
    record.timestamp_delta = get_varint(10);
    record.rest_position = position();
    record.offset_delta = get_int32();
    record.key = skip_bytes();
    record.value = skip_bytes();
    std::int32_t headers_left = get_int32();
    if (headers_left < 0) refuse("a record has a negative number of headers");
    for (; headers_left > 0 && !fault_; --headers_left) {
      const Extent key = skip_bytes();
      if (key.is_null()) refuse("a header has no key");
      on_header(key, skip_bytes());
    }
    record.end_position = position();
    if (std::cmp_not_equal(position() - start, length)) refuse("a record does not have its length");
    return !fault_;
  }

  // Once next() has returned false: whether the batch held exactly the records that it counts.
  Result<void> finish();

 private:
  std::size_t position() const {
    return piece_end_position_ - static_cast<std::size_t>(end_ - next_);
  }

  // Only a record's length says where the next begins, so each would wait for memory in turn. But
  // neighbours are mostly of a size.
  void look_ahead(std::int32_t length) const {
    constexpr std::ptrdiff_t records_ahead = 4;
    const std::ptrdiff_t distance = records_ahead * (std::ptrdiff_t{length} + 2);
    if (0 < distance && distance < end_ - next_) __builtin_prefetch(next_ + distance);
  }

  std::uint8_t get_byte() {
    if (next_ == end_ && !require_piece()) [[unlikely]] {
      return 0;
    }
    return static_cast<std::uint8_t>(*next_++);
  }

  // Seven bits to a byte, lowest first, with the sign in the lowest bit of all.
  std::int64_t get_varint(unsigned most_bytes) {
    std::uint8_t byte = get_byte();
    std::uint64_t bits = byte & 0x7fU;
    for (unsigned count = 1; byte >= 0x80; ++count) {
      if (count == most_bytes) [[unlikely]] {
        refuse("a number in a record is too long");
        return 0;
      }
      byte = get_byte();
      bits |= std::uint64_t{byte & 0x7fU} << (7 * count);
    }
    return static_cast<std::int64_t>((bits >> 1U) ^ -(bits & 1U));
  }

  std::int32_t get_int32() {
    const std::int64_t number = get_varint(5);
    if (!std::in_range<std::int32_t>(number)) refuse("a number in a record is too large");
    return static_cast<std::int32_t>(number);
  }

  Extent skip_bytes() {
    const std::int32_t size = get_int32();
    const Extent extent{position(), size};
    if (size > end_ - next_) [[unlikely]] {
      skip_across_pieces(size);
    } else if (size >= 0) {
      next_ += size;
    } else if (size != -1) {
      refuse("a key or value has a negative size");
    }
    return extent;
  }

  void skip_across_pieces(std::ptrdiff_t count);
  bool load_piece();
  bool require_piece();
  void refuse(const char* fault);

  // Plain records are one piece, and have no source of more.
  std::unique_ptr<Decompressor> source_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::size_t piece_end_position_ = 0;
  std::int32_t records_left_;
  std::optional<Error> fault_;
};

inline void append_varint(std::string& out, std::int64_t number) {
  auto bits = (static_cast<std::uint64_t>(number) << 1U) ^ static_cast<std::uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7U) out += static_cast<char>(bits | 0x80U);
  out += static_cast<char>(bits);
}

// When a producer says that it made the record. Nothing, if that overflows.
inline std::optional<Timestamp> create_time(const BatchHeader& header,
                                            const RecordOutline& record) {
  Timestamp time;
  if (__builtin_add_overflow(header.base_timestamp.value, record.timestamp_delta, &time.value)) {
    return std::nullopt;
  }
  return time;
}

}  // namespace reprise
