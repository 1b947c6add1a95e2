#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/result.hpp"

namespace reprise::real {

// The chunks of one send, on their way into a socket: Bytes by sendmsg, gathered, and file ranges
// by sendfile, once they are known to be in the page cache.
class Outbox {
 public:
  enum class Status { sent, socket_full, range_cold };

  void load(std::vector<Chunk> chunks);
  void clear() { *this = {}; }

  std::uint64_t size() const { return size_; }

  // Sends what it can, and takes that off the allowance. A spent allowance counts as a full socket.
  // An error holds only the cause. Of all the members, only this may run on a worker.
  Result<Status> flush(int socket, std::int64_t& allowance);

  // After range_cold: flush again once `done` has been called.
  void warm(std::function<void()> done);

 private:
  // These return whether the socket took all that it was offered.
  Result<bool> send_bytes(int socket, std::int64_t& allowance);
  Result<bool> send_range(int socket, std::int64_t& allowance);
  void advance(std::size_t count);
  FileRange next_window() const;

  std::vector<Chunk> chunks_;
  std::uint64_t size_ = 0;  // Of what is not yet sent.
  std::size_t next_ = 0;
  std::uint64_t sent_of_next_ = 0;
  bool just_warmed_ = false;
  bool wants_cork_ = false;
  bool corked_ = false;
};

}  // namespace reprise::real
