#include "core/log/byte_ranges.hpp"

#include <algorithm>

namespace reprise {

bool ByteRanges::covers(std::uint64_t begin, std::uint64_t end) const {
  const auto later = ends_.upper_bound(begin);
  return later != ends_.begin() && std::prev(later)->second >= end;
}

void ByteRanges::add(std::uint64_t begin, std::uint64_t end) {
  constexpr std::size_t most_ranges = 64;
  if (begin >= end) return;
  auto range = ends_.upper_bound(begin);
  if (range != ends_.begin() && std::prev(range)->second >= begin) --range;
  for (; range != ends_.end() && range->first <= end; range = ends_.erase(range)) {
    begin = std::min(begin, range->first);
    end = std::max(end, range->second);
  }
  if (ends_.size() == most_ranges) ends_.erase(ends_.begin());
  ends_.emplace(begin, end);
}

}  // namespace reprise
