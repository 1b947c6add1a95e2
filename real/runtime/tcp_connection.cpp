#include "real/runtime/tcp_connection.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "real/runtime/inbox.hpp"
#include "real/runtime/outbox.hpp"
#include "real/runtime/socket_address.hpp"

namespace reprise::real {
namespace {

// A connection that could go on for ever gives the loop back after this many bytes, either way.
constexpr std::int64_t bytes_per_turn = 2 * 1024 * 1024;
// Between these, the kernel is told how many bytes are worth waking for.
constexpr std::size_t least_low_water = 512;
constexpr std::size_t most_low_water = 1024 * 1024;

// How many bytes there were, which may be none. An error holds only the cause.
Result<std::size_t> receive_into(const Watched& socket, std::span<char> space) {
  const ssize_t count =
      uninterrupted([&] { return ::recv(socket.get(), space.data(), space.size(), 0); });
  if (count == 0) return Error{.message = "the peer closed the connection"};
  if (count < 0 && errno != EAGAIN) return Error{.message = cause_of(errno)};
  return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
}

class TcpConnection final : public Connection, public std::enable_shared_from_this<TcpConnection> {
 public:
  TcpConnection(TcpContext& context, std::unique_ptr<Watched> socket, Address peer)
      : context_(context),
        socket_(std::move(socket)),
        peer_(std::move(peer)),
        inbox_(context.buffers) {
    ++context_.connections;
  }
  ~TcpConnection() override { shut(); }

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most) override {
    invariant(!receiving_, "one receive is under way at a time");
    invariant(0 < at_least && at_least <= at_most, "a receive asks for something");
    at_least_ = at_least;
    at_most_ = at_most;
    if (auto result = try_to_receive()) return std::move(*result);
    return receiving_.emplace().future();
  }

  Future<void> send(std::vector<Chunk> chunks) override {
    invariant(!sending_, "one send is under way at a time");
    if (!socket_) return closed_error("send to");
    outbox_->load(std::move(chunks));
    if (auto result = try_to_send()) return std::move(*result);
    return sending_.emplace().future();
  }

  void close() override { shut(); }
  Address peer() const override { return peer_; }

 private:
  // These two return nothing if they have arranged to be called again.

  std::optional<Result<Bytes>> try_to_receive() {
    if (!socket_) return closed_error("receive from");
    while (inbox_.size() < at_least_) {
      if (receive_allowance_ <= 0 || context_.pools.is_large_transfer(missing())) {
        await_bytes();
        return std::nullopt;
      }
      const std::span<char> space = inbox_.space(at_least_, at_most_);
      const Result<void> taken = take_in(receive_into(*socket_, space), space.size());
      if (!taken) return taken.error();
    }
    return inbox_.take(at_most_);
  }

  std::optional<Result<void>> try_to_send() {
    if (context_.pools.is_large_transfer(outbox_->size())) {
      send_on_worker();
      return std::nullopt;
    }
    return follow_up(outbox_->flush(socket_->get(), send_allowance_));
  }

  std::size_t missing() const { return at_least_ - inbox_.size(); }

  // The rest of a large frame wakes us once, when it is all there, and not for every packet.
  void await_bytes() {
    const std::size_t low_water =
        missing() < least_low_water ? 1 : std::min(missing(), most_low_water);
    if (std::exchange(low_water_, low_water) != low_water) {
      const auto value = static_cast<int>(low_water);
      ::setsockopt(socket_->get(), SOL_SOCKET, SO_RCVLOWAT, &value, sizeof value);
    }
    inbox_.settle();
    socket_->when_readable(unless_closed(&TcpConnection::on_readable));
  }

  void on_readable() {
    receive_allowance_ = bytes_per_turn;
    context_.pools.is_large_transfer(missing()) ? receive_on_worker() : resume_receiving();
  }

  void resume_receiving() {
    if (auto result = try_to_receive()) complete(receiving_, std::move(*result));
  }

  void receive_on_worker() {
    const std::span<char> space = inbox_.space(at_least_, at_most_);
    on_worker(
        [space, kept = inbox_.buffer()](Watched& socket) { return receive_into(socket, space); },
        [this, offered = space.size()](const Result<std::size_t>& count) {
          const Result<void> taken = take_in(count, offered);
          taken ? resume_receiving() : complete(receiving_, Result<Bytes>{taken.error()});
        });
  }

  Result<void> take_in(const Result<std::size_t>& count, std::size_t offered) {
    if (!count) return network_error("receive from", peer_, count.error().message);
    inbox_.received(*count);
    receive_allowance_ -= static_cast<std::int64_t>(*count);
    // After a short read, another would only find the socket empty.
    if (*count < offered) {
      receive_allowance_ = 0;
      inbox_.settle();
    }
    return {};
  }

  void resume_sending() {
    send_allowance_ = bytes_per_turn;
    if (auto result = try_to_send()) complete(sending_, std::move(*result));
  }

  void send_on_worker() {
    const auto flush = [outbox = outbox_](Watched& socket) {
      std::int64_t allowance = bytes_per_turn;
      return outbox->flush(socket.get(), allowance);
    };
    on_worker(flush, [this](const Result<Outbox::Status>& status) {
      if (auto result = follow_up(status)) complete(sending_, std::move(*result));
    });
  }

  std::optional<Result<void>> follow_up(const Result<Outbox::Status>& status) {
    if (!status) {
      outbox_->clear();
      // The stream has a hole now. The socket stays, for what the peer sent before it went.
      ::shutdown(socket_->get(), SHUT_RDWR);
      return network_error("send to", peer_, status.error().message);
    }
    if (*status == Outbox::Status::sent) {
      outbox_->clear();
      return Result<void>{};
    }
    if (*status == Outbox::Status::range_cold) {
      outbox_->warm(unless_closed(&TcpConnection::resume_sending));
    } else {
      socket_->when_writable(unless_closed(&TcpConnection::resume_sending));
    }
    return std::nullopt;
  }

  // The work never waits for the peer. Its job keeps the descriptor open, so that the number is not
  // given to another connection meanwhile. If this one has been closed by then, `done` is left out.
  void on_worker(const auto& work, const auto& done) {
    const auto outcome = std::make_shared<std::optional<decltype(work(*socket_))>>();
    context_.pools.transfers.submit([work, outcome, socket = socket_] { *outcome = work(*socket); },
                                    [done, outcome, weak = weak_from_this()] {
                                      const auto self = weak.lock();
                                      if (self && self->socket_) done(**outcome);
                                    });
  }

  std::function<void()> unless_closed(void (TcpConnection::*resume)()) {
    return [weak = weak_from_this(), resume] {
      const auto self = weak.lock();
      if (self && self->socket_) std::invoke(resume, *self);
    };
  }

  void shut() {
    if (!socket_) return;
    socket_.reset();
    --context_.connections;
    inbox_.clear();
    outbox_.reset();
    if (receiving_) complete(receiving_, Result<Bytes>{closed_error("receive from")});
    if (sending_) complete(sending_, Result<void>{closed_error("send to")});
  }

  template <class T>
  static void complete(std::optional<Promise<T>>& operation, Result<T> result) {
    std::exchange(operation, std::nullopt)->complete(std::move(result));
  }

  Error closed_error(std::string_view verb) const {
    return network_error(verb, peer_, "the connection is closed");
  }

  TcpContext& context_;
  std::shared_ptr<Watched> socket_;
  Address peer_;

  Inbox inbox_;
  std::size_t at_least_ = 0;
  std::size_t at_most_ = 0;
  std::size_t low_water_ = 1;
  std::int64_t receive_allowance_ = bytes_per_turn;
  std::optional<Promise<Bytes>> receiving_;

  std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  std::int64_t send_allowance_ = bytes_per_turn;
  std::optional<Promise<void>> sending_;
};

}  // namespace

// Accepted sockets inherit these options from their listener.
Descriptor open_tcp_socket(int family) {
  Descriptor socket{::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (!socket) return socket;
  set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  return socket;
}

void set_socket_option(const Descriptor& socket, int level, int option, int value) {
  ::setsockopt(socket.get(), level, option, &value, sizeof value);
}

std::shared_ptr<Connection> make_tcp_connection(TcpContext& context,
                                                std::unique_ptr<Watched> socket, Address peer) {
  return std::make_shared<TcpConnection>(context, std::move(socket), std::move(peer));
}

}  // namespace reprise::real
