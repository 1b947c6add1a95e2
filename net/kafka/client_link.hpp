#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/request_budget.hpp"

namespace reprise::kafka {

// A client's connection as frames, with the limits on how much the client may send and how long it
// may keep us waiting. One task receives; it or another sends.
class ClientLink {
 public:
  struct Frame {
    Bytes bytes;  // Without its size.
    RequestBudget::Charge charge;
  };

  ClientLink(const Env& env, std::shared_ptr<Connection> connection, const BrokerSettings& settings,
             RequestBudget& budget);

  // Both fail with request_timed_out once nothing has come or gone for connections.max.idle.ms.
  // Every error is final.
  Result<Frame> receive();
  Result<void> send(std::vector<Chunk> chunks);

  Result<std::string> peer_subject() {
    return await_until(env_, connection_->peer_subject(), idle_at_);
  }

  // For a client that has not said who it is.
  void restrict_to(std::size_t max_frame_bytes, Instant deadline);
  void lift_restriction() { restrict_to(max_request_bytes_, Instant::max()); }
  // For another node, whose requests may be what the clients' are waiting for.
  void exempt_from_budget() { is_exempt_ = true; }

  const RequestBudget& budget() const { return budget_; }
  void close() { connection_->close(); }

 private:
  Result<Frame> receive_frame(std::size_t size);
  Result<Frame> receive_on_advance(std::size_t size, RequestBudget::Charge advance);
  Result<Frame> receive_in_pieces(std::size_t size);
  Result<Bytes> read(std::size_t at_least, std::size_t at_most);
  Result<void> wait_for(Signal& completion);
  void note_activity() { idle_at_ = std::min(env_.clock.after(max_idle_), deadline_); }

  const Env& env_;
  std::shared_ptr<Connection> connection_;
  RequestBudget& budget_;
  bool is_exempt_ = false;
  const std::size_t max_request_bytes_;
  std::size_t max_frame_bytes_;
  std::chrono::milliseconds max_idle_;
  Instant idle_at_;
  Instant deadline_ = Instant::max();
  // Activity only moves `idle_at_`. The alarm follows when it rings, so a request costs no timer.
  std::optional<Alarm> alarm_;
  Instant alarm_at_ = Instant::min();
  std::size_t work_since_pause_ = 0;
};

}  // namespace reprise::kafka
