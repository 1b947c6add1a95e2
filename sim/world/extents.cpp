#include "sim/world/extents.hpp"

#include <algorithm>
#include <iterator>
#include <string>

namespace reprise::sim {

Bytes Extents::read(std::uint64_t position, std::uint64_t count) const {
  if (position >= size_) return {};
  count = std::min(count, size_ - position);
  const std::uint64_t end = position + count;

  auto extent = extents_.upper_bound(position);
  if (extent != extents_.begin()) {
    const auto& [start, bytes] = *--extent;
    if (end <= start + bytes.size()) return bytes.slice(position - start, count);
  }
  std::string whole(count, '\0');
  for (; extent != extents_.end() && extent->first < end; ++extent) {
    const auto& [start, bytes] = *extent;
    const std::uint64_t from = std::max(start, position);
    const std::uint64_t to = std::min(start + bytes.size(), end);
    if (from < to) bytes.view().copy(&whole[from - position], to - from, from - start);
  }
  return Bytes{std::move(whole)};
}

void Extents::write(std::uint64_t position, Bytes bytes) {
  if (bytes.empty()) return;
  const std::uint64_t end = position + bytes.size();
  auto following = extents_.end();
  if (position < size_) {
    const auto first = split_at(position);
    following = extents_.erase(first, split_at(end));
  }
  extents_.emplace_hint(following, position, std::move(bytes));
  size_ = std::max(size_, end);
}

void Extents::resize(std::uint64_t size) {
  extents_.erase(split_at(size), extents_.end());
  size_ = size;
}

Extents::Map::iterator Extents::split_at(std::uint64_t position) {
  const auto following = extents_.lower_bound(position);
  if (following == extents_.begin()) return following;
  auto& [start, bytes] = *std::prev(following);
  if (start + bytes.size() <= position) return following;
  Bytes tail = bytes.from(position - start);
  bytes = bytes.slice(0, position - start);
  return extents_.emplace_hint(following, position, std::move(tail));
}

}  // namespace reprise::sim
