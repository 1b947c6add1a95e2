#include "net/wire/channel.hpp"

#include "core/env/wait.hpp"

namespace reprise::wire {
namespace {

// Above any fetch that makes sense, and below what the first bytes of TLS or HTTP would claim.
constexpr std::size_t max_response_bytes = 256 * 1024 * 1024;

}  // namespace

Result<Channel> Channel::connect(const Env& env, const Address& address, Instant deadline,
                                 std::string client_id) {
  std::shared_ptr<Connection> connection =
      TRY(await_until(env, env.network.connect(address), deadline));
  return Channel{env, std::move(connection), std::move(client_id)};
}

Channel::Channel(const Env& env, std::shared_ptr<Connection> connection, std::string client_id)
    : env_(env),
      connection_(std::move(connection)),
      frames_(*connection_, max_response_bytes),
      client_id_(std::move(client_id)) {}

void Channel::close() {
  is_open_ = false;
  connection_->close();
}

std::int32_t Channel::next_correlation_id() {
  if (last_correlation_id_ == std::numeric_limits<std::int32_t>::max()) last_correlation_id_ = 0;
  return ++last_correlation_id_;
}

Result<void> Channel::send_frame(std::vector<Chunk> frame, Instant deadline) {
  Result<void> sent = await_until(env_, connection_->send(std::move(frame)), deadline);
  if (!sent) close();
  return sent;
}

Result<Bytes> Channel::receive_frame(Instant deadline) {
  Result<Bytes> frame = frames_.receive(env_, deadline);
  if (frame.code() == ErrorCode::invalid_request) return close_on_bad_response(frame.error());
  if (frame.code() == ErrorCode::network_exception) close();
  return frame;
}

Error Channel::close_on_bad_response(const Error& error) {
  const std::string peer = to_string(connection_->peer());
  close();
  return fail(ErrorCode::network_exception, "bad response from {}: {}", peer, error.message);
}

}  // namespace reprise::wire
