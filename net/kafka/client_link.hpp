#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/env/wait.hpp"
#include "net/wire/frame_reader.hpp"

namespace reprise::kafka {

// A client's connection as frames, with the limits on how much the client may send and how long it
// may keep us waiting. One task receives; it or another sends.
class ClientLink {
 public:
  ClientLink(const Env& env, std::shared_ptr<Connection> connection,
             const BrokerSettings& settings);

  // Both fail with request_timed_out once nothing has come or gone for connections.max.idle.ms.
  Result<Bytes> receive();
  Result<void> send(std::vector<Chunk> chunks);

  Result<std::string> peer_subject() {
    return await_until(env_, connection_->peer_subject(), idle_at_);
  }

  // For a client that has not said who it is.
  void restrict_to(std::size_t max_frame_bytes, Instant deadline);
  void lift_restriction() { restrict_to(max_request_bytes_, Instant::max()); }

  void close() { connection_->close(); }

 private:
  Result<void> wait_for_bytes();
  void note_activity() { idle_at_ = std::min(env_.clock.after(max_idle_), deadline_); }

  const Env& env_;
  std::shared_ptr<Connection> connection_;
  std::size_t max_request_bytes_;
  wire::FrameReader frames_;
  std::chrono::milliseconds max_idle_;
  Instant idle_at_;
  Instant deadline_ = Instant::max();
  // Activity only moves `idle_at_`. The alarm follows when it rings, so a request costs no timer.
  std::optional<Alarm> alarm_;
  Instant alarm_at_ = Instant::min();
  std::size_t work_since_pause_ = 0;
};

}  // namespace reprise::kafka
