#pragma once

#include <cstddef>
#include <span>

#include "real/runtime/buffer_pool.hpp"

namespace reprise::real {

// The bytes that a connection has received and not yet handed out. It decides where the next ones
// land: small frames many to a buffer, and a large one in a buffer of its own.
class Inbox {
 public:
  explicit Inbox(BufferPool& pool) : pool_(pool) {}

  std::size_t size() const { return end_ - begin_; }

  // Where to receive, for somebody who waits until size() is `wanted`, and would take `welcome`.
  std::span<char> space(std::size_t wanted, std::size_t welcome = 0);
  // Keeps that space alive.
  const Buffer& buffer() const { return buffer_; }
  void received(std::size_t count) { end_ += count; }
  // The socket has run dry. A few bytes move to a buffer of their own size, so that neither a
  // stalled peer nor a request that waits long keeps a large one.
  void settle();

  Bytes take(std::size_t at_most);
  void clear();

 private:
  void move_to(Buffer buffer);

  BufferPool& pool_;
  Buffer buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t largest_taken_ = 0;
  bool last_was_large_ = false;
};

}  // namespace reprise::real
