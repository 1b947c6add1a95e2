#include "sim/cluster/tapped_connection.hpp"

#include <algorithm>
#include <utility>

#include "core/peer/peers.hpp"
#include "sim/cluster/api_names.hpp"
#include "sim/world/byte_queue.hpp"

namespace reprise::sim {

bool TappedConnection::Request::is_from_node() const {
  return key >= PeerApi::first_key;
}

TappedConnection::TappedConnection(std::shared_ptr<Connection> inner, Triggers& triggers,
                                   Actor& node)
    : triggers_(triggers), node_(node), world_(node.world()), inner_(std::move(inner)) {}

Future<Bytes> TappedConnection::receive(std::size_t at_least, std::size_t at_most) {
  invariant(!wanted_, "one receive is under way at a time");
  wanted_ = Wanted{at_least, at_most, {}};
  std::optional<Result<Bytes>> result = try_to_receive();
  if (!result) return wanted_->promise.emplace().future();
  wanted_.reset();
  return std::move(*result);
}

void TappedConnection::go_on_receiving() {
  if (!wanted_ || !wanted_->promise) return;
  if (std::optional<Result<Bytes>> result = try_to_receive()) {
    std::exchange(wanted_, std::nullopt)->promise->complete(std::move(*result));
  }
}

std::optional<Result<Bytes>> TappedConnection::try_to_receive() {
  while (!delayed_.empty() && delayed_.begin()->first <= world_.now()) {
    auto [request, frame] = std::move(delayed_.extract(delayed_.begin()).mapped());
    admit(std::move(frame));
    announce(request);
  }
  while (admitted_size_ < wanted_->at_least) {
    if (end_ && lingers()) return std::nullopt;
    if (end_) return *end_;
    if (!reading_) {
      const std::size_t missing = withholds_frame_ ? 1 : wanted_->at_least - admitted_size_;
      reading_ = inner_->receive(missing, wanted_->at_most - admitted_size_);
      if (!reading_->ready()) on_read_.watch(reading_->completion());
    }
    if (!reading_->ready()) return std::nullopt;
    const Result<Bytes> read = std::exchange(reading_, std::nullopt)->take();
    if (read) {
      take_in(*read);
    } else {
      end_ = read.error();
    }
  }
  return take_admitted(wanted_->at_most);
}

// Bytes pass as they come. Only a frame that might be caught, or be overtaken, waits to be whole.
void TappedConnection::take_in(const Bytes& bytes) {
  const Chunk chunk{bytes};
  for (std::size_t from = 0; from < bytes.size() && !end_;) {
    if (requests_.between_frames()) withholds_frame_ = !node_.snares().empty() || !delayed_.empty();
    const std::size_t to = requests_.scan(chunk, from);
    frame_.push_back(bytes.slice(from, to - from));
    from = to;
    if (!withholds_frame_) admit(frame_.back());
    if (!requests_.at_end_of_frame()) continue;

    const std::int16_t key = requests_.request_key();
    const Request request{key, requests_.request_id(), api_name(key, frame_)};
    withholds_frame_ ? judge(request, join(frame_)) : announce(request);
    frame_.clear();
  }
}

void TappedConnection::judge(Request request, Bytes frame) {
  const Snare* snare = spring(false, request);
  if (snare != nullptr && snare->kind == FaultKind::drop_request) {
    if (!request.is_from_node()) hang_up();
    return;
  }
  const bool is_held_up = !request.is_from_node() && !delayed_.empty();
  if (snare == nullptr && !is_held_up) {
    admit(std::move(frame));
    return announce(request);
  }
  Duration until = is_held_up ? delayed_.rbegin()->first : Duration{};
  if (snare != nullptr) {
    until = std::max(until, std::min(world_.now() + snare->delay, snare->latest_release));
    if (snare->hangs_up) hang_up();
  }
  delay(request, std::move(frame), until);
}

// The node learns that the sender has gone only when it has had time to handle the request.
void TappedConnection::delay(Request request, Bytes frame, Duration until) {
  constexpr std::chrono::seconds time_to_handle{1};
  delayed_.emplace(until, Delayed{request, std::move(frame)});
  linger_until_ = std::max(linger_until_, until + time_to_handle);
  const auto look_again = [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->go_on_receiving();
  };
  world_.after(until - world_.now(), look_again);
  world_.after(linger_until_ - world_.now(), look_again);
}

bool TappedConnection::lingers() const {
  return world_.now() < linger_until_;
}

void TappedConnection::admit(Bytes bytes) {
  admitted_size_ += bytes.size();
  admitted_.push_back(std::move(bytes));
}

void TappedConnection::announce(Request request) {
  unanswered_.push_back(request);
  triggers_.announce(node_, EventKind::request, request.api);
}

Bytes TappedConnection::take_admitted(std::size_t at_most) {
  Bytes taken = take_front(admitted_, at_most);
  admitted_size_ -= taken.size();
  return taken;
}

Future<void> TappedConnection::send(std::vector<Chunk> chunks) {
  std::optional<Request> lost;
  for (const Chunk& chunk : chunks) {
    for (std::size_t from = 0; from < size_of(chunk);) {
      from = responses_.scan(chunk, from);
      if (!responses_.at_end_of_frame()) continue;
      const std::optional<Request> answered = announce_response(responses_.response_id());
      if (answered && !lost && spring(true, *answered) != nullptr) lost = answered;
    }
  }
  if (lost && !lost->is_from_node()) hang_up();
  if (lost) return Result<void>{};

  Future<void> sent = inner_->send(std::move(chunks));
  if (lingers() && sent.ready()) return Result<void>{};
  return sent;
}

std::optional<TappedConnection::Request> TappedConnection::announce_response(std::int32_t id) {
  const auto found = std::ranges::find(unanswered_, id, &Request::id);
  if (found == unanswered_.end()) return std::nullopt;
  const Request request = *found;
  // A client's earlier ones had acks=0.
  unanswered_.erase(request.is_from_node() ? found : unanswered_.begin(), found + 1);
  triggers_.announce(node_, EventKind::response, request.api);
  return request;
}

const Snare* TappedConnection::spring(bool on_response, Request request) {
  for (const std::shared_ptr<Snare>& snare : node_.snares()) {
    if ((snare->kind == FaultKind::drop_response) != on_response) continue;
    if (snare->catches_left == 0 || !snare->senders.contains(peer().host)) continue;
    if (!snare->api.empty() && snare->api != request.api) continue;
    const bool delays = snare->kind == FaultKind::delay_request;
    if (delays && world_.network().find_host(peer().host)->recalls_unread) continue;
    if (snare->catches_left) --*snare->catches_left;
    snare->on_catch(request.api, peer().host, node_.name());
    return snare.get();
  }
  return nullptr;
}

void TappedConnection::hang_up() {
  end_ = Error{ErrorCode::network_exception, "the connection is lost"};
  inner_->close();
}

void TappedConnection::close() {
  delayed_.clear();
  linger_until_ = {};
  admitted_.clear();
  admitted_size_ = 0;
  hang_up();
  go_on_receiving();
}

}  // namespace reprise::sim
