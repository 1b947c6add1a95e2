#include "net/kafka/client_link.hpp"

#include <algorithm>

namespace reprise::kafka {
namespace {

// A connection that always has a request ready pauses after this many bytes of them, counting
// small requests as larger than they are.
constexpr std::size_t bytes_between_pauses = 1024 * 1024;
constexpr std::size_t least_cost_of_a_request = 32 * 1024;

}  // namespace

ClientLink::ClientLink(const Env& env, std::shared_ptr<Connection> connection,
                       const BrokerSettings& settings)
    : env_(env),
      connection_(std::move(connection)),
      max_request_bytes_(static_cast<std::size_t>(settings.socket_request_max_bytes)),
      frames_(*connection_, max_request_bytes_),
      max_idle_(settings.connections_max_idle),
      idle_at_(env.clock.after(max_idle_)) {}

void ClientLink::restrict_to(std::size_t max_frame_bytes, Instant deadline) {
  frames_.set_limit(std::min(max_frame_bytes, max_request_bytes_));
  deadline_ = deadline;
  note_activity();
  if (idle_at_ < alarm_at_) alarm_at_ = Instant::min();
}

Result<Bytes> ClientLink::receive() {
  if (work_since_pause_ >= bytes_between_pauses) {
    work_since_pause_ = 0;
    yield(env_);
  }
  while (true) {
    std::optional<Bytes> frame = TRY(frames_.poll());
    if (frame) {
      work_since_pause_ += std::max(frame->size(), least_cost_of_a_request);
      note_activity();
      return std::move(*frame);
    }
    TRY(wait_for_bytes());
  }
}

Result<void> ClientLink::wait_for_bytes() {
  const Instant now = env_.clock.now();
  if (now >= idle_at_) return Error{ErrorCode::request_timed_out, "it is idle"};
  if (now >= alarm_at_) {
    alarm_at_ = idle_at_;
    alarm_.emplace(env_, alarm_at_);
  }
  work_since_pause_ = 0;
  const Watch watch{frames_.progress(), env_.tasks.current()};
  env_.tasks.park();
  return {};
}

Result<void> ClientLink::send(std::vector<Chunk> chunks) {
  note_activity();
  Future<void> sending = connection_->send(std::move(chunks));
  if (sending.ready()) return sending.take();
  TRY(await_until(env_, std::move(sending), idle_at_));
  note_activity();
  return {};
}

}  // namespace reprise::kafka
