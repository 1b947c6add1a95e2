#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/env/network.hpp"
#include "sim/world/link.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

// One end of a TCP connection, as a kernel keeps it: it outlives its process's handle until what
// was handed over has been delivered. A send waits for room in this end's buffer, and delivery for
// room in the peer's.
class Socket {
 public:
  Socket(Timeline& timeline, Link& link, Endpoint local);

  // Both live in one allocation, so either keeps the other.
  static void pair(const std::shared_ptr<Socket>& one, const std::shared_ptr<Socket>& other);

  // What a process holds. The socket closes with it.
  std::shared_ptr<Connection> handle();

  const Endpoint& local() const { return local_; }
  const Endpoint& remote() const { return peer_->local_; }

  // Closes, and has a reset follow some or all of what was handed over.
  void abort();
  // Both ends fail at once.
  void sever();
  // The machine has lost power: the peer hears nothing until reappear() resets it.
  void vanish();
  void reappear();

 private:
  class Handle;

  enum class Ending { none, finish, reset };

  struct Packet {
    Duration due;
    Chunk chunk;
  };

  struct Wanted {
    Promise<Bytes> promise;
    std::size_t at_least;
    std::size_t at_most;
  };

  // While what it sends is lost.
  struct Outage {
    Duration began;
    Duration gives_up;
    Duration next_try;
  };

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most);
  Future<void> send(std::vector<Chunk> chunks);
  void close(Ending ending);

  Bytes take_arrived(std::size_t at_most);
  void drop_arrived();
  std::uint64_t room() const;
  void hear(Ending ending);
  void complete_what_can_be();

  void end_with(Ending ending);
  void keep_outgoing(std::uint64_t size);
  void schedule_delivery();
  void deliver();
  bool deliver_from_front(std::uint64_t& budget);
  void back_off();

  Flow flow() const { return {local_.port, remote().port}; }
  Error error(std::string_view verb) const;

  Timeline& timeline_;
  Link& link_;
  Endpoint local_;
  std::uint64_t buffer_size_;
  std::weak_ptr<Socket> self_;
  Socket* peer_ = nullptr;
  bool closed_ = false;
  bool vanished_ = false;
  bool timed_out_ = false;

  std::deque<Packet> outgoing_;
  std::uint64_t outgoing_size_ = 0;
  Ending to_send_ = Ending::none;  // After all of `outgoing_`.
  Duration ending_due_{};
  bool delivery_scheduled_ = false;
  std::optional<Outage> outage_;
  std::optional<Promise<void>> sending_;

  std::deque<Bytes> arrived_;
  std::size_t arrived_size_ = 0;
  Ending heard_ = Ending::none;
  std::optional<Wanted> wanted_;
};

}  // namespace reprise::sim
