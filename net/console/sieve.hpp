// From the batches of one fetch to the records that a search wants. This is pure computation, and
// bounded whatever the batches hold, so that it can run on a worker thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/record/batch.hpp"

namespace re2 {
class RE2;
}

namespace reprise::console {

enum class Order { newest_first, oldest_first };

struct OffsetRange {
  Offset from;
  Offset to;  // The first that is not in it.

  bool is_empty() const { return from >= to; }
};

// The beginning of a key or a value.
struct Excerpt {
  std::string bytes;
  std::size_t whole_size = 0;
};

struct FoundHeader {
  Excerpt key;
  std::optional<Excerpt> value;
};

struct FoundRecord {
  std::int32_t partition = 0;
  Offset offset;
  Timestamp timestamp;
  std::optional<Excerpt> key;
  std::optional<Excerpt> value;
  std::vector<FoundHeader> headers;  // The first ones.
  std::size_t header_count = 0;
};

// Text to look for in any case, in time that is linear in what is searched.
class Needle {
 public:
  explicit Needle(const std::string& text);
  bool is_in(ByteView bytes) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

struct Sieve {
  Order order = Order::newest_first;
  std::optional<Needle> needle;  // In the key, the value or a header.
  std::size_t most_records = 0;
  std::size_t excerpt_bytes = 0;  // Of a key, of a value, and of all the headers together.
};

struct Sifted {
  std::vector<FoundRecord> records;  // In the sieve's order.
  OffsetRange rest;                  // What it has not come to.
  std::int64_t records_seen = 0;
  std::size_t unpacked_bytes = 0;
  std::vector<std::string> faults;  // A sentence for each batch that could not be read.
};

// A batch that unpacks to more is reported, and passed over.
inline constexpr std::size_t largest_unpacked_batch = 64 * 1024 * 1024;

// The batches ascend, and are all that is readable in `range`. It gets through at least one.
Sifted sift(const Sieve& sieve, std::vector<Batch> batches, OffsetRange range);

}  // namespace reprise::console
