// Most reads are of what has just been written. So a segment that is being read at its end
// remembers where its last batches lie, which spares it the index and a walk through the file; and
// it keeps copies of the small ones, which are cheaper to send from memory than by sendfile.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/record/batch.hpp"

namespace reprise {

// Owns the copies of all the logs in a folder, and drops the oldest to stay within a fixed size.
class FreshCopies {
 public:
  std::weak_ptr<const std::string> keep(const Batch& batch);

 private:
  std::deque<std::shared_ptr<const std::string>> oldest_first_;
  std::size_t size_ = 0;
};

// A run of a segment's last batches, without a gap.
class FreshTail {
 public:
  struct Span {
    Offset first;
    Offset next;
    std::uint64_t position = 0;
    std::uint64_t size = 0;
  };

  // A reader has reached the end. Without another such call, it soon stops remembering.
  void on_reader();
  bool is_read() const { return batches_to_wait_ > 0; }

  void add(const Batch& batch, std::uint64_t position, FreshCopies& copies);
  void clear() { marks_ = std::vector<Mark>{}; }

  // From the batch that holds `from`, those below `limit` that fit; but always the first. Nothing
  // if it does not know of such a first batch.
  std::optional<Span> locate(Offset from, Offset limit, std::uint64_t max_bytes) const;
  // Nothing unless these are whole batches, few bytes, and all at hand.
  std::optional<Bytes> bytes_at(std::uint64_t position, std::uint64_t size) const;

 private:
  struct Mark : Span {
    std::weak_ptr<const std::string> copy;
  };

  std::vector<Mark> marks_;
  int batches_to_wait_ = 0;
};

}  // namespace reprise
