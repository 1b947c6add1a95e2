// One partition's part in a search: what to fetch next, and what is left. It does no I/O.
//
// A log can only be fetched forwards. So newest first, it asks for a window just below what it has
// seen. If one fetch does not reach the window's top, it tries half of it; and it widens the
// window while fetches come back light, as they do where a log is compacted.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "net/console/sieve.hpp"
#include "net/wire/fetch.hpp"

namespace reprise::console {

class PartitionReader {
 public:
  struct Haul {
    std::vector<Batch> batches;  // Without markers, and without what was aborted.
    OffsetRange range;
  };

  PartitionReader(std::int32_t index, OffsetRange range, Order order, std::int64_t first_window)
      : index_(index), unread_(range), order_(order), window_(first_window) {}

  bool is_hungry() const { return found_.empty() && !unread_.is_empty(); }
  Offset fetch_offset() const;
  // What to sift of the answer to such a fetch. Nothing, if it must be asked again.
  Result<std::optional<Haul>> receive(const wire::FetchResponse::Partition& answer,
                                      std::size_t most_bytes);
  // Takes the records, and what sift() left of that haul.
  void absorb(Sifted& sifted);

  // Null if it has none at hand.
  const FoundRecord* next() const { return found_.empty() ? nullptr : &found_.front(); }
  FoundRecord take();
  // Holds every record that it has yet to give.
  OffsetRange rest() const;

 private:
  std::int32_t index_;
  OffsetRange unread_;
  Order order_;
  std::int64_t window_;
  std::deque<FoundRecord> found_;
};

}  // namespace reprise::console
