#pragma once

#include <optional>

#include "core/env/env.hpp"

namespace reprise::wire {

constexpr std::size_t frame_prefix_size = sizeof(std::int32_t);

// The size of the frame that follows the prefix. One beyond the limit is invalid_request.
Result<std::size_t> announced_size(const Bytes& prefix, std::size_t max_frame_bytes);

// Cuts a connection's stream into frames. It keeps its place, so a wait that gives up loses
// nothing.
class FrameReader {
 public:
  FrameReader(Connection& connection, std::size_t max_frame_bytes)
      : connection_(connection), max_frame_bytes_(max_frame_bytes) {}

  // The next frame without its size, or nothing if it has not all arrived. A size beyond the limit
  // is invalid_request, and the end of the stream network_exception. Either is final.
  Result<std::optional<Bytes>> poll();

  // After poll() has returned nothing: notified when it is worth another try.
  Signal& progress() { return arriving_->completion(); }

  // Waits for the next frame, or gives up with request_timed_out.
  Result<Bytes> receive(const Env& env, Instant deadline);

 private:
  Connection& connection_;
  std::size_t max_frame_bytes_;
  // Known once the four bytes before the frame have been read.
  std::optional<std::size_t> size_;
  std::optional<Future<Bytes>> arriving_;
};

}  // namespace reprise::wire
