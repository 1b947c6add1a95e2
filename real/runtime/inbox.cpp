#include "real/runtime/inbox.hpp"

#include <algorithm>
#include <utility>

namespace reprise::real {
namespace {

constexpr std::size_t few_bytes = 4 * 1024;
constexpr std::size_t shared_capacity = 128 * 1024;
constexpr std::size_t largest_shared_frame = shared_capacity / 4;
// What is read past a large frame gets copied. This much tells the size of the next.
constexpr std::size_t lookahead = 1024;
// A peer is believed about a frame so many times larger than what it has sent of it.
constexpr std::size_t growth = 64;

}  // namespace

std::span<char> Inbox::space(std::size_t wanted, std::size_t welcome) {
  const bool is_large = wanted > largest_shared_frame;
  const std::size_t believed = std::max({shared_capacity, growth * size(), 2 * largest_taken_});
  const std::size_t aim = is_large ? std::min(wanted, believed) + lookahead : shared_capacity;

  const std::size_t room = buffer_.capacity - end_;
  const bool fits = begin_ + wanted <= buffer_.capacity;
  const bool stays = fits ? is_large || room >= few_bytes : wanted > believed && room >= few_bytes;
  if (!stays) move_to(pool_.acquire(aim));

  // After one large frame there is likely to be another, which should not begin in a shared buffer.
  const bool is_wary = is_large || std::exchange(last_was_large_, false);
  const std::size_t goal = is_large ? std::max(wanted + lookahead, welcome) : wanted + lookahead;
  const std::size_t longest = is_wary ? goal - size() : shared_capacity;
  return {buffer_.at(end_), std::min(longest, buffer_.capacity - end_)};
}

void Inbox::settle() {
  if (size() == 0) return clear();
  if (size() <= few_bytes && buffer_.capacity > few_bytes) move_to(pool_.acquire(size()));
}

Bytes Inbox::take(std::size_t at_most) {
  Bytes bytes = buffer_.share(begin_, std::min(size(), at_most));
  begin_ += bytes.size();
  largest_taken_ = std::max(largest_taken_, bytes.size());
  last_was_large_ = bytes.size() > largest_shared_frame;
  if (size() == 0) clear();
  return bytes;
}

void Inbox::clear() {
  buffer_ = {};
  begin_ = 0;
  end_ = 0;
}

void Inbox::move_to(Buffer buffer) {
  std::copy_n(buffer_.at(begin_), size(), buffer.at(0));
  buffer_ = std::move(buffer);
  end_ = size();
  begin_ = 0;
}

}  // namespace reprise::real
