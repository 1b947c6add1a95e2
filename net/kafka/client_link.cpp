#include "net/kafka/client_link.hpp"

#include <algorithm>

#include "net/wire/frame_reader.hpp"

namespace reprise::kafka {
namespace {

// A connection that always has a request ready pauses after this many bytes of them, counting
// small requests as larger than they are.
constexpr std::size_t bytes_between_pauses = 1024 * 1024;
constexpr std::size_t least_cost_of_a_request = 32 * 1024;
// A piece is charged after it has come, so each connection may hold one beyond the budget.
constexpr std::size_t largest_piece = 64 * 1024;

std::size_t bytes_in_memory(const std::vector<Chunk>& chunks) {
  std::size_t total = 0;
  for (const Chunk& chunk : chunks) {
    if (const auto* bytes = std::get_if<Bytes>(&chunk)) total += bytes->size();
  }
  return total;
}

Error cut_off(std::string_view for_what) {
  return fail(ErrorCode::policy_violation,
              "queued.max.request.bytes is used up, and it was slow to {}", for_what);
}

}  // namespace

ClientLink::ClientLink(const Env& env, std::shared_ptr<Connection> connection,
                       const BrokerSettings& settings, RequestBudget& budget)
    : env_(env),
      connection_(std::move(connection)),
      budget_(budget),
      max_request_bytes_(static_cast<std::size_t>(settings.socket_request_max_bytes)),
      max_frame_bytes_(max_request_bytes_),
      max_idle_(settings.connections_max_idle),
      idle_at_(env.clock.after(max_idle_)) {}

void ClientLink::restrict_to(std::size_t max_frame_bytes, Instant deadline) {
  max_frame_bytes_ = std::min(max_frame_bytes, max_request_bytes_);
  deadline_ = deadline;
  note_activity();
  if (idle_at_ < alarm_at_) alarm_at_ = Instant::min();
}

Result<ClientLink::Frame> ClientLink::receive() {
  if (work_since_pause_ >= bytes_between_pauses) {
    work_since_pause_ = 0;
    yield(env_);
  }
  const Bytes prefix = TRY(read(wire::frame_prefix_size, wire::frame_prefix_size));
  const std::size_t size = TRY(wire::announced_size(prefix, max_frame_bytes_));
  Frame frame = TRY(receive_frame(size));
  work_since_pause_ += std::max(size, least_cost_of_a_request);
  note_activity();
  return frame;
}

Result<ClientLink::Frame> ClientLink::receive_frame(std::size_t size) {
  if (is_exempt_ || budget_.is_small(size)) {
    Bytes bytes = TRY(read(size, size));
    return Frame{std::move(bytes), budget_.charge(is_exempt_ ? 0 : size)};
  }
  std::optional<RequestBudget::Charge> advance = budget_.advance(size);
  return advance ? receive_on_advance(size, std::move(*advance)) : receive_in_pieces(size);
}

Result<ClientLink::Frame> ClientLink::receive_on_advance(std::size_t size,
                                                         RequestBudget::Charge advance) {
  const RequestBudget::Debt debt{budget_, *connection_};
  Result<Bytes> bytes = read(size, size);
  if (debt.is_called_in()) return cut_off("finish a request");
  if (!bytes) return bytes.error();
  advance.settle();
  return Frame{std::move(*bytes), std::move(advance)};
}

Result<ClientLink::Frame> ClientLink::receive_in_pieces(std::size_t size) {
  env_.probes.reached("a request is charged piece by piece");
  RequestBudget::Charge charge = budget_.charge(0);
  std::optional<RequestBudget::Debt> debt;
  std::string content;
  while (content.size() < size) {
    const Result<Bytes> piece = read(1, std::min(size - content.size(), largest_piece));
    if (debt && debt->is_called_in()) return cut_off("finish a request");
    if (!piece) return piece.error();
    // A wait for room is not the client's fault.
    if (!budget_.can_raise(charge)) debt.reset();
    budget_.raise(charge, piece->size());
    if (!debt) {
      debt.emplace(budget_, *connection_);
      note_activity();
    }
    content += piece->view();
  }
  return Frame{Bytes{std::move(content)}, std::move(charge)};
}

Result<Bytes> ClientLink::read(std::size_t at_least, std::size_t at_most) {
  Future<Bytes> arriving = connection_->receive(at_least, at_most);
  while (!arriving.ready()) TRY(wait_for(arriving.completion()));
  return arriving.take();
}

Result<void> ClientLink::wait_for(Signal& completion) {
  const Instant now = env_.clock.now();
  if (now >= idle_at_) return Error{ErrorCode::request_timed_out, "it is idle"};
  if (now >= alarm_at_) {
    alarm_at_ = idle_at_;
    alarm_.emplace(env_, alarm_at_);
  }
  work_since_pause_ = 0;
  const Watch watch{completion, env_.tasks.current()};
  env_.tasks.park();
  return {};
}

Result<void> ClientLink::send(std::vector<Chunk> chunks) {
  note_activity();
  const std::size_t unread = bytes_in_memory(chunks);
  Future<void> sending = connection_->send(std::move(chunks));
  if (sending.ready()) return sending.take();

  std::optional<RequestBudget::Debt> debt;
  if (!is_exempt_) debt.emplace(budget_, *connection_, unread);
  const Result<void> sent = await_until(env_, std::move(sending), idle_at_);
  if (debt && debt->is_called_in()) return cut_off("read a reply");
  TRY(sent);
  note_activity();
  return {};
}

}  // namespace reprise::kafka
