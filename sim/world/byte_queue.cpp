#include "sim/world/byte_queue.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace reprise::sim {
namespace {

Bytes take_from_first(std::deque<Bytes>& pieces, std::size_t at_most) {
  Bytes first = std::move(pieces.front());
  if (first.size() <= at_most) {
    pieces.pop_front();
    return first;
  }
  pieces.front() = first.from(at_most);
  return first.slice(0, at_most);
}

}  // namespace

Bytes take_front(std::deque<Bytes>& pieces, std::size_t at_most) {
  if (pieces.empty() || at_most == 0) return {};
  if (pieces.size() == 1 || pieces.front().size() >= at_most) {
    return take_from_first(pieces, at_most);
  }
  std::size_t size = 0;
  for (auto piece = pieces.begin(); piece != pieces.end() && size < at_most; ++piece) {
    size = std::min(size + piece->size(), at_most);
  }
  std::string whole;
  whole.reserve(size);
  while (whole.size() < size) whole += take_from_first(pieces, size - whole.size()).view();
  return Bytes{std::move(whole)};
}

}  // namespace reprise::sim
