#include "core/log/fresh_tail.hpp"

#include <algorithm>

namespace reprise {
namespace {

constexpr int most_fresh_batches = 64;
// Sending a range takes three more system calls, which cost about as much as copying this twice.
constexpr std::size_t largest_fresh_copy = 24 * 1024;
constexpr std::size_t most_sent_from_memory = 64 * 1024;
// Small enough that the copies are made in memory that the processor still has in its cache.
constexpr std::size_t most_fresh_bytes = 2 * 1024 * 1024;

}  // namespace

// A copy, because a slice would keep the whole buffer in which the batch arrived.
std::weak_ptr<const std::string> FreshCopies::keep(const Batch& batch) {
  size_ += batch.header.size();
  for (; size_ > most_fresh_bytes; oldest_first_.pop_front()) {
    size_ -= oldest_first_.front()->size();
  }

  std::string bytes;
  bytes.reserve(batch.header.size());
  bytes.append(encode_header(batch.header).view()).append(batch.records.view());
  return oldest_first_.emplace_back(std::make_shared<const std::string>(std::move(bytes)));
}

void FreshTail::on_reader() {
  batches_to_wait_ = most_fresh_batches;
}

void FreshTail::add(const Batch& batch, std::uint64_t position, FreshCopies& copies) {
  if (!is_read()) return;
  if (--batches_to_wait_ == 0) return clear();

  const BatchHeader& header = batch.header;
  if (!marks_.empty() && marks_.back().next != header.base_offset) marks_.clear();
  if (marks_.size() == most_fresh_batches) {
    marks_.erase(marks_.begin(), marks_.begin() + most_fresh_batches / 2);
  }
  marks_.push_back({{header.base_offset, header.next_offset(), position, header.size()}});
  if (header.size() <= largest_fresh_copy) marks_.back().copy = copies.keep(batch);
}

std::optional<FreshTail::Span> FreshTail::locate(Offset from, Offset limit,
                                                 std::uint64_t max_bytes) const {
  auto mark = std::ranges::upper_bound(marks_, from, {}, &Mark::next);
  if (mark == marks_.end() || mark->first > from || mark->next > limit) return std::nullopt;
  Span span{mark->first, mark->next, mark->position, mark->size};
  for (++mark; mark != marks_.end(); ++mark) {
    if (mark->next > limit || span.size + mark->size > max_bytes) break;
    span.next = mark->next;
    span.size += mark->size;
  }
  return span;
}

std::optional<Bytes> FreshTail::bytes_at(std::uint64_t position, std::uint64_t size) const {
  auto mark = std::ranges::lower_bound(marks_, position, {}, &Mark::position);
  if (size > most_sent_from_memory || mark == marks_.end() || mark->position != position) {
    return std::nullopt;
  }
  if (const auto copy = mark->copy.lock(); copy && copy->size() == size) return Bytes{copy, *copy};

  std::string bytes;
  bytes.reserve(size);
  for (; mark != marks_.end() && bytes.size() < size; ++mark) {
    const auto copy = mark->copy.lock();
    if (!copy) return std::nullopt;
    bytes += *copy;
  }
  if (bytes.size() != size) return std::nullopt;
  return Bytes{std::move(bytes)};
}

}  // namespace reprise
