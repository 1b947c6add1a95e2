#include "sim/world/socket.hpp"

#include <algorithm>
#include <utility>

#include "core/base/crc32c.hpp"
#include "sim/world/byte_queue.hpp"
#include "sim/world/process_disk.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

Chunk part_of(const Chunk& chunk, std::uint64_t position, std::uint64_t size) {
  if (const auto* bytes = std::get_if<Bytes>(&chunk)) return bytes->slice(position, size);
  const auto& range = std::get<FileRange>(chunk);
  return FileRange{range.file, range.position + position, size};
}

Bytes bytes_of(const Chunk& chunk) {
  if (const auto* bytes = std::get_if<Bytes>(&chunk)) return *bytes;
  return ProcessDisk::read_now(std::get<FileRange>(chunk));
}

}  // namespace

class Socket::Handle final : public Connection {
 public:
  explicit Handle(std::shared_ptr<Socket> socket) : socket_(std::move(socket)) {}
  ~Handle() override { close(); }

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most) override {
    return socket_->receive(at_least, at_most);
  }
  Future<void> send(std::vector<Chunk> chunks) override { return socket_->send(std::move(chunks)); }
  void close() override {
    socket_->close(socket_->arrived_.empty() ? Ending::finish : Ending::reset);
  }
  Address peer() const override { return {socket_->remote().host.name, socket_->remote().port}; }

 private:
  std::shared_ptr<Socket> socket_;
};

Socket::Socket(Timeline& timeline, Link& link, Endpoint local)
    : timeline_(timeline),
      link_(link),
      local_(local),
      buffer_size_(std::uint64_t{16 * 1024} << link.random().below(6)) {}

void Socket::pair(const std::shared_ptr<Socket>& one, const std::shared_ptr<Socket>& other) {
  one->self_ = one;
  one->peer_ = other.get();
  other->self_ = other;
  other->peer_ = one.get();
}

std::shared_ptr<Connection> Socket::handle() {
  return std::make_shared<Handle>(self_.lock());
}

Future<Bytes> Socket::receive(std::size_t at_least, std::size_t at_most) {
  invariant(!wanted_, "one receive is under way at a time");
  invariant(0 < at_least && at_least <= at_most, "a receive asks for something");
  if (arrived_size_ >= at_least) return Result<Bytes>{take_arrived(at_most)};
  if (closed_ || heard_ != Ending::none) return error("receive from");
  wanted_.emplace(Wanted{{}, at_least, at_most});
  peer_->schedule_delivery();
  return wanted_->promise.future();
}

Future<void> Socket::send(std::vector<Chunk> chunks) {
  invariant(!sending_, "one send is under way at a time");
  if (closed_ || heard_ == Ending::reset) return error("send to");
  const Duration due = timeline_.now() + link_.draw_delay(flow());
  for (Chunk& chunk : chunks) {
    if (size_of(chunk) == 0) continue;
    outgoing_size_ += size_of(chunk);
    outgoing_.push_back({due, std::move(chunk)});
  }
  schedule_delivery();
  if (outgoing_size_ <= buffer_size_) return Result<void>{};
  sending_ = Promise<void>{};
  return sending_->future();
}

void Socket::close(Ending ending) {
  if (std::exchange(closed_, true)) return;
  keep_outgoing(buffer_size_);
  drop_arrived();
  if (local_.host.recalls_unread) {
    keep_outgoing(0);
    peer_->drop_arrived();
  }
  complete_what_can_be();
  end_with(ending);
  peer_->schedule_delivery();
}

void Socket::abort() {
  if (closed_) return;
  if (link_.random().one_in(2)) keep_outgoing(link_.random().below(outgoing_size_ + 1));
  close(Ending::reset);
}

void Socket::sever() {
  hear(Ending::reset);
  peer_->hear(Ending::reset);
}

void Socket::vanish() {
  vanished_ = true;
  keep_outgoing(0);
  close(Ending::none);
  to_send_ = Ending::none;
}

void Socket::reappear() {
  if (std::exchange(vanished_, false)) end_with(Ending::reset);
}

Bytes Socket::take_arrived(std::size_t at_most) {
  Bytes taken = take_front(arrived_, at_most);
  arrived_size_ -= taken.size();
  peer_->schedule_delivery();
  return taken;
}

void Socket::drop_arrived() {
  arrived_.clear();
  arrived_size_ = 0;
}

// A receive that is under way takes bytes out of the kernel's buffer as they come.
std::uint64_t Socket::room() const {
  const std::uint64_t limit =
      std::max<std::uint64_t>(buffer_size_, wanted_ ? wanted_->at_least : 0);
  return limit - std::min<std::uint64_t>(limit, arrived_size_);
}

void Socket::hear(Ending ending) {
  timeline_.record("ending", link_.id(), local_.port, static_cast<int>(ending));
  heard_ = std::max(heard_, ending);
  if (ending == Ending::reset) {
    keep_outgoing(0);
    to_send_ = Ending::none;
  }
  complete_what_can_be();
}

void Socket::complete_what_can_be() {
  if (wanted_ && arrived_size_ >= wanted_->at_least) {
    const Wanted wanted = *std::exchange(wanted_, std::nullopt);
    wanted.promise.complete(take_arrived(wanted.at_most));
  } else if (wanted_ && (closed_ || heard_ != Ending::none)) {
    std::exchange(wanted_, std::nullopt)->promise.complete(error("receive from"));
  }
  if (sending_ && (closed_ || heard_ == Ending::reset)) {
    std::exchange(sending_, std::nullopt)->complete(error("send to"));
  } else if (sending_ && outgoing_size_ <= buffer_size_) {
    std::exchange(sending_, std::nullopt)->complete({});
  }
}

void Socket::end_with(Ending ending) {
  if (heard_ == Ending::reset || to_send_ >= ending) return;
  to_send_ = ending;
  ending_due_ = timeline_.now() + link_.draw_delay(flow());
  schedule_delivery();
}

void Socket::keep_outgoing(std::uint64_t size) {
  while (outgoing_size_ > size) {
    Chunk& last = outgoing_.back().chunk;
    const std::uint64_t dropped = std::min<std::uint64_t>(size_of(last), outgoing_size_ - size);
    last = part_of(last, 0, size_of(last) - dropped);
    if (size_of(last) == 0) outgoing_.pop_back();
    outgoing_size_ -= dropped;
  }
}

void Socket::schedule_delivery() {
  if (delivery_scheduled_ || vanished_ || peer_->vanished_) return;
  if (outgoing_.empty() && to_send_ == Ending::none) return;
  // A reset does not wait for a peer that does not read.
  if (!outgoing_.empty() && peer_->room() == 0 && to_send_ != Ending::reset) return;
  Duration due = outgoing_.empty() ? ending_due_ : outgoing_.front().due;
  if (outage_) due = std::max(due, outage_->next_try);
  delivery_scheduled_ = true;
  timeline_.at(std::max(due, link_.stalled_until()), [self = self_.lock()] {
    self->delivery_scheduled_ = false;
    self->deliver();
    self->schedule_delivery();
  });
}

void Socket::deliver() {
  const Duration now = timeline_.now();
  if (vanished_ || peer_->vanished_ || now < link_.stalled_until()) return;
  if (link_.is_cut(flow())) return back_off();
  outage_.reset();
  if (peer_->closed_ && !outgoing_.empty()) peer_->end_with(Ending::reset);

  RandomStream& random = link_.random();
  std::uint64_t budget = peer_->room();
  if (budget == 0 && to_send_ == Ending::reset) keep_outgoing(0);
  budget = std::min(budget, link_.allowance(flow(), now));
  if (random.one_in(4)) {
    const std::uint64_t longest_piece = random.one_in(4) ? 8 : outgoing_size_ + 1;
    budget = std::min(budget, 1 + random.below(longest_piece));
  }
  while (budget > 0 && !outgoing_.empty() && outgoing_.front().due <= now) {
    if (!deliver_from_front(budget)) return sever();
  }
  if (!outgoing_.empty() && outgoing_.front().due <= now) {
    outgoing_.front().due = std::max(now, link_.busy_until()) + random.duration(1us, 100us);
  }
  complete_what_can_be();
  peer_->complete_what_can_be();
  if (outgoing_.empty() && to_send_ != Ending::none && ending_due_ <= now) {
    peer_->hear(std::exchange(to_send_, Ending::none));
  }
}

// False if a range reaches past the end of its file.
bool Socket::deliver_from_front(std::uint64_t& budget) {
  Chunk& front = outgoing_.front().chunk;
  const std::uint64_t size = std::min<std::uint64_t>(size_of(front), budget);
  Bytes bytes = bytes_of(part_of(front, 0, size));
  if (bytes.size() < size) return false;
  front = part_of(front, size, size_of(front) - size);
  if (size_of(front) == 0) outgoing_.pop_front();
  outgoing_size_ -= size;
  budget -= size;
  link_.spend(flow(), timeline_.now(), size);

  timeline_.record("deliver", link_.id(), local_.port, size, crc32c(bytes.view()));
  if (peer_->closed_) return true;
  peer_->arrived_size_ += size;
  peer_->arrived_.push_back(std::move(bytes));
  return true;
}

// Linux waits twice as long before each new try, and gives up after a quarter of an hour. Some
// machines are set to give up far sooner. The peer finds out only when it next sends something.
void Socket::back_off() {
  const Duration now = timeline_.now();
  if (!outage_) {
    RandomStream& random = link_.random();
    outage_ = {now, now + (random.one_in(4) ? random.duration(5s, 30s) : 15min)};
  }
  if (now < outage_->gives_up) {
    const Duration wait = std::min<Duration>(now - outage_->began + 200ms, 2min);
    outage_->next_try = std::min(now + wait, outage_->gives_up);
    return;
  }
  timeline_.record("time out", link_.id(), local_.port);
  timed_out_ = true;
  outage_.reset();
  keep_outgoing(0);
  to_send_ = Ending::none;
  close(Ending::none);
}

Error Socket::error(std::string_view verb) const {
  const char* cause = "the peer closed the connection";
  if (heard_ == Ending::reset) cause = "Connection reset by peer";
  if (closed_) cause = "the connection is closed";
  if (timed_out_) cause = "Connection timed out";
  return fail(ErrorCode::network_exception, "cannot {} {}: {}", verb,
              to_string(Address{remote().host.name, remote().port}), cause);
}

}  // namespace reprise::sim
