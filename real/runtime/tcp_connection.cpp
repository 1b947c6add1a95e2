#include "real/runtime/tcp_connection.hpp"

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
    outbox_.load(std::move(chunks));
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
      if (receive_allowance_ <= 0) {
        inbox_.settle();
        socket_->when_readable(unless_closed(&TcpConnection::resume_receiving));
        return std::nullopt;
      }
      if (const Result<void> filled = fill_inbox(); !filled) return filled.error();
    }
    return inbox_.take(at_most_);
  }

  std::optional<Result<void>> try_to_send() {
    const Result<Outbox::Status> status = outbox_.flush(socket_->get(), send_allowance_);
    if (!status) {
      outbox_.clear();
      // The stream has a hole now. The socket stays, for what the peer sent before it went.
      ::shutdown(socket_->get(), SHUT_RDWR);
      return network_error("send to", peer_, status.error().message);
    }
    if (*status == Outbox::Status::sent) return Result<void>{};
    if (*status == Outbox::Status::range_cold) {
      outbox_.warm(unless_closed(&TcpConnection::resume_sending));
    } else {
      socket_->when_writable(unless_closed(&TcpConnection::resume_sending));
    }
    return std::nullopt;
  }

  Result<void> fill_inbox() {
    const std::span<char> space = inbox_.space(at_least_);
    const ssize_t count =
        uninterrupted([&] { return ::recv(socket_->get(), space.data(), space.size(), 0); });
    if (count == 0) return network_error("receive from", peer_, "the peer closed the connection");
    if (count < 0 && errno != EAGAIN) return network_error("receive from", peer_, cause_of(errno));
    if (count > 0) inbox_.received(static_cast<std::size_t>(count));
    receive_allowance_ -= count;
    // After a short read, another would only find the socket empty.
    if (std::cmp_less(count, space.size())) {
      receive_allowance_ = 0;
      inbox_.settle();
    }
    return {};
  }

  void resume_receiving() {
    receive_allowance_ = bytes_per_turn;
    if (auto result = try_to_receive()) complete(receiving_, std::move(*result));
  }

  void resume_sending() {
    send_allowance_ = bytes_per_turn;
    if (auto result = try_to_send()) complete(sending_, std::move(*result));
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
    outbox_.clear();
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
  std::unique_ptr<Watched> socket_;
  Address peer_;

  Inbox inbox_;
  std::size_t at_least_ = 0;
  std::size_t at_most_ = 0;
  std::int64_t receive_allowance_ = bytes_per_turn;
  std::optional<Promise<Bytes>> receiving_;

  Outbox outbox_;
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
