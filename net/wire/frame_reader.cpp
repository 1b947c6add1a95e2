#include "net/wire/frame_reader.hpp"

#include <utility>

#include "core/base/big_endian.hpp"
#include "core/env/wait.hpp"

namespace reprise::wire {
namespace {

// The commonest cause of an absurd size is a client that speaks something else.
std::string_view guess_protocol(ByteView prefix) {
  if (prefix.starts_with("\x16\x03")) return " (it looks like TLS)";
  if (prefix == "GET " || prefix == "POST" || prefix == "HTTP") return " (it looks like HTTP)";
  return "";
}

}  // namespace

Result<std::size_t> announced_size(const Bytes& prefix, std::size_t max_frame_bytes) {
  const auto size = load_big_endian<std::int32_t>(prefix.data());
  if (size <= 0 || std::cmp_greater(size, max_frame_bytes)) {
    return fail(ErrorCode::invalid_request, "a message claims {} bytes, outside 1 to {}{}", size,
                max_frame_bytes, guess_protocol(prefix.view()));
  }
  return static_cast<std::size_t>(size);
}

Result<std::optional<Bytes>> FrameReader::poll() {
  while (true) {
    if (!arriving_) {
      const std::size_t wanted = size_.value_or(frame_prefix_size);
      arriving_ = connection_.receive(wanted, wanted);
    }
    if (!arriving_->ready()) return std::nullopt;
    Result<Bytes> arrived = arriving_->take();
    arriving_.reset();
    if (!arrived) return arrived.error();
    if (std::exchange(size_, std::nullopt)) return std::move(*arrived);
    size_ = TRY(announced_size(*arrived, max_frame_bytes_));
  }
}

Result<Bytes> FrameReader::receive(const Env& env, Instant deadline) {
  while (true) {
    std::optional<Bytes> frame = TRY(poll());
    if (frame) return std::move(*frame);
    if (!wait_until(env, progress(), deadline, [&] { return arriving_->ready(); })) {
      return Error{ErrorCode::request_timed_out, "timed out"};
    }
  }
}

}  // namespace reprise::wire
