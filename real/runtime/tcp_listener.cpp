#include "real/runtime/tcp_listener.hpp"

#include <optional>
#include <utility>

#include <netinet/in.h>

namespace reprise::real {
namespace {

constexpr std::chrono::milliseconds accept_pause{50};
constexpr std::chrono::seconds between_warnings{60};
constexpr int accepts_per_turn = 64;
constexpr int longest_backlog = 65535;  // The kernel cuts it to net.core.somaxconn.

// An accept never fails while the listener lives. When it cannot take a connection it leaves it in
// the kernel's backlog, and tries again after a pause.
class TcpListener final : public Listener, public std::enable_shared_from_this<TcpListener> {
 public:
  TcpListener(TcpContext& context, std::unique_ptr<Watched> socket, Address address)
      : context_(context), socket_(std::move(socket)), address_(std::move(address)) {}

  ~TcpListener() override {
    if (!accepting_) return;
    accepting_->complete(network_error("accept on", address_, "the listener is closed"));
  }

  Future<std::shared_ptr<Connection>> accept() override {
    invariant(!accepting_, "one accept is under way at a time");
    if (auto connection = try_to_accept()) return Result<std::shared_ptr<Connection>>{connection};
    return accepting_.emplace().future();
  }

  Address address() const override { return address_; }

 private:
  // Returns nothing if it has arranged to be called again.
  std::shared_ptr<Connection> try_to_accept() {
    if (context_.connections >= context_.most_connections) {
      return pause(
          fmt::format("the limit on open files allows {} connections", context_.most_connections));
    }
    if (allowance_-- <= 0) return wait_for_client();
    SocketAddress peer;
    Descriptor socket{
        ::accept4(socket_->get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (!socket) {
      const bool is_harmless = errno == EAGAIN || errno == EINTR || errno == ECONNABORTED;
      return is_harmless ? wait_for_client() : pause(cause_of(errno));
    }
    std::unique_ptr<Watched> watched = Watched::watch(context_.loop, std::move(socket));
    if (!watched) return pause("the kernel will watch no more sockets");
    return make_tcp_connection(context_, std::move(watched), to_address(peer));
  }

  std::nullptr_t wait_for_client() {
    socket_->when_readable(resumer());
    return nullptr;
  }

  std::nullptr_t pause(std::string_view cause) {
    const Instant now = context_.loop.now();
    if (now >= next_warning_) {
      context_.log.warning("new connections to {} have to wait: {}", to_string(address_), cause);
      next_warning_ = now + between_warnings;
    }
    context_.loop.call_at(now + accept_pause, resumer());
    return nullptr;
  }

  std::function<void()> resumer() {
    return [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->resume();
    };
  }

  void resume() {
    allowance_ = accepts_per_turn;
    if (auto connection = try_to_accept()) {
      std::exchange(accepting_, std::nullopt)->complete(std::move(connection));
    }
  }

  TcpContext& context_;
  std::unique_ptr<Watched> socket_;
  Address address_;
  std::optional<Promise<std::shared_ptr<Connection>>> accepting_;
  int allowance_ = accepts_per_turn;
  Instant next_warning_;
};

// Returns errno, or 0.
int bind_and_listen(const Descriptor& socket, const SocketAddress& address) {
  if (!socket) return errno;
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.family() == AF_INET6) set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (::bind(socket.get(), address.get(), address.size) < 0) return errno;
  return ::listen(socket.get(), longest_backlog) < 0 ? errno : 0;
}

}  // namespace

Result<std::shared_ptr<Listener>> make_tcp_listener(TcpContext& context, const Address& name,
                                                    std::span<const SocketAddress> candidates) {
  int cause = EADDRNOTAVAIL;
  for (const SocketAddress& candidate : candidates) {
    Descriptor socket = open_tcp_socket(candidate.family());
    cause = bind_and_listen(socket, candidate);
    if (cause == EAFNOSUPPORT || cause == EADDRNOTAVAIL) continue;
    if (cause != 0) break;

    SocketAddress bound;
    ::getsockname(socket.get(), bound.get(), &bound.size);
    std::unique_ptr<Watched> watched = Watched::watch(context.loop, std::move(socket));
    if (!watched) return network_error("listen on", name, "the kernel will watch no more sockets");
    return std::make_shared<TcpListener>(context, std::move(watched),
                                         Address{name.host, to_address(bound).port});
  }
  return network_error("listen on", name, cause_of(cause));
}

}  // namespace reprise::real
