#include "real/runtime/outbox.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include "real/runtime/system_file.hpp"

namespace reprise::real {
namespace {

// How much of a range is probed, warmed and offered to the socket at a time.
constexpr std::uint64_t window_size = 2 * 1024 * 1024;

bool is_range(const Chunk& chunk) {
  return std::holds_alternative<FileRange>(chunk);
}

SystemFile& file_of(const FileRange& range) {
  auto* file = dynamic_cast<SystemFile*>(range.file.get());
  invariant(file != nullptr, "a range is of a file that the Disk opened");
  return *file;
}

void set_cork(int socket, int on) {
  ::setsockopt(socket, IPPROTO_TCP, TCP_CORK, &on, sizeof on);
}

}  // namespace

void Outbox::load(std::vector<Chunk> chunks) {
  clear();
  chunks_ = std::move(chunks);
  for (const Chunk& chunk : chunks_) size_ += size_of(chunk);
  std::erase_if(chunks_, [](const Chunk& chunk) { return size_of(chunk) == 0; });
  // Each sendfile ends a packet, and a packet costs more than the two calls for a cork.
  wants_cork_ = !chunks_.empty() && std::any_of(chunks_.begin(), chunks_.end() - 1, is_range);
}

Result<Outbox::Status> Outbox::flush(int socket, std::int64_t& allowance) {
  if (wants_cork_ && !std::exchange(corked_, true)) set_cork(socket, 1);
  while (next_ < chunks_.size()) {
    if (allowance <= 0) return Status::socket_full;
    const bool at_range = is_range(chunks_[next_]);
    if (at_range && !std::exchange(just_warmed_, false)) {
      const FileRange window = next_window();
      if (!file_of(window).is_cached(window.position, window.size)) return Status::range_cold;
    }
    if (!TRY(at_range ? send_range(socket, allowance) : send_bytes(socket, allowance))) {
      return Status::socket_full;
    }
  }
  if (corked_) set_cork(socket, 0);
  return Status::sent;
}

void Outbox::warm(std::function<void()> done) {
  const FileRange window = next_window();
  just_warmed_ = true;
  file_of(window).warm(window.position, window.size, std::move(done));
}

Result<bool> Outbox::send_bytes(int socket, std::int64_t& allowance) {
  std::array<iovec, 128> vectors;
  msghdr message{};
  message.msg_iov = vectors.data();
  std::size_t offered = 0;
  std::size_t end = next_;
  for (; end < chunks_.size() && !is_range(chunks_[end]) && end - next_ < vectors.size(); ++end) {
    ByteView bytes = std::get<Bytes>(chunks_[end]).view();
    if (end == next_) bytes.remove_prefix(sent_of_next_);
    vectors[message.msg_iovlen++] = {const_cast<char*>(bytes.data()), bytes.size()};
    offered += bytes.size();
  }
  const int flags = end < chunks_.size() ? MSG_NOSIGNAL | MSG_MORE : MSG_NOSIGNAL;
  const ssize_t sent = uninterrupted([&] { return ::sendmsg(socket, &message, flags); });
  if (sent < 0 && errno == EAGAIN) return false;
  if (sent < 0) return Error{.message = cause_of(errno)};
  allowance -= sent;
  advance(static_cast<std::size_t>(sent));
  return std::cmp_equal(sent, offered);
}

Result<bool> Outbox::send_range(int socket, std::int64_t& allowance) {
  const FileRange window = next_window();
  const SystemFile& file = file_of(window);
  auto position = static_cast<off_t>(window.position);
  const ssize_t sent =
      uninterrupted([&] { return ::sendfile(socket, file.descriptor(), &position, window.size); });
  if (sent < 0 && errno == EAGAIN) return false;
  if (sent < 0) return Error{.message = cause_of(errno)};
  if (sent == 0) return Error{.message = "a range reaches past the end of " + file.path()};
  allowance -= sent;
  advance(static_cast<std::size_t>(sent));
  return std::cmp_equal(sent, window.size);
}

void Outbox::advance(std::size_t count) {
  size_ -= count;
  sent_of_next_ += count;
  while (next_ < chunks_.size() && sent_of_next_ >= size_of(chunks_[next_])) {
    sent_of_next_ -= size_of(chunks_[next_++]);
  }
}

FileRange Outbox::next_window() const {
  const auto& range = std::get<FileRange>(chunks_[next_]);
  const std::uint64_t size = std::min(range.size - sent_of_next_, window_size);
  return {range.file, range.position + sent_of_next_, size};
}

}  // namespace reprise::real
