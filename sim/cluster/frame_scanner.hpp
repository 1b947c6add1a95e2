#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/base/big_endian.hpp"
#include "core/base/bytes.hpp"

namespace reprise::sim {

// Follows one direction of a stream from frame to frame, and keeps the first bytes of each.
class FrameScanner {
 public:
  // Passes over the chunk from `from` until it or the frame ends. Returns where it stopped.
  std::size_t scan(const Chunk& chunk, std::size_t from) {
    if (at_end_of_frame()) *this = {};
    const Bytes* bytes = std::get_if<Bytes>(&chunk);
    while (from < size_of(chunk) && !at_end_of_frame()) {
      const std::size_t count = std::min(size_of(chunk) - from, frame_size() - passed_);
      if (bytes != nullptr && passed_ < head_.size()) {
        bytes->view().copy(&head_.at(passed_), std::min(count, head_.size() - passed_), from);
      }
      from += count;
      passed_ += count;
    }
    return from;
  }

  bool at_end_of_frame() const { return passed_ == frame_size(); }
  bool between_frames() const { return passed_ == 0 || at_end_of_frame(); }

  // Of the frame that has just ended.
  std::int16_t request_key() const { return load_big_endian<std::int16_t>(&head_[4]); }
  std::int32_t request_id() const { return load_big_endian<std::int32_t>(&head_[8]); }
  std::int32_t response_id() const { return load_big_endian<std::int32_t>(&head_[4]); }

 private:
  std::size_t frame_size() const {
    constexpr std::size_t prefix_size = 4;
    if (passed_ < prefix_size) return prefix_size;
    return prefix_size + load_big_endian<std::uint32_t>(head_.data());
  }

  std::array<char, 12> head_{};
  std::size_t passed_ = 0;
};

}  // namespace reprise::sim
