#include "real/runtime/system_network.hpp"

#include <array>
#include <climits>
#include <utility>

#include "real/runtime/system_tls.hpp"
#include "real/runtime/tcp_listener.hpp"

namespace reprise::real {
namespace {

// Tries the addresses of a name in turn. It lives in the callback that it waits for.
class Dialler : public std::enable_shared_from_this<Dialler> {
 public:
  Dialler(TcpContext& context, Address name, Promise<std::shared_ptr<Connection>> promise)
      : context_(context), name_(std::move(name)), promise_(std::move(promise)) {}

  void start(const Result<std::vector<SocketAddress>>& resolved) {
    if (!resolved) return give_up(resolved.error().message);
    candidates_ = *resolved;
    if (candidates_.empty()) return give_up(cause_of(EADDRNOTAVAIL));
    try_next();
  }

 private:
  // A refusal proves that nothing listens only if every address gives one.
  void pass_over(int error) {
    if (error != ECONNREFUSED) other_error_ = error;
    if (tried_ < candidates_.size()) return try_next();
    if (other_error_ != 0) return give_up(cause_of(other_error_));
    Error refusal = network_error("connect to", name_, cause_of(ECONNREFUSED));
    refusal.code = ErrorCode::broker_not_available;
    promise_.complete(refusal);
  }

  void try_next() {
    const SocketAddress& candidate = candidates_[tried_++];
    Descriptor socket = open_tcp_socket(candidate.family());
    if (!socket) return pass_over(errno);
    if (::connect(socket.get(), candidate.get(), candidate.size) < 0 && errno != EINPROGRESS) {
      return pass_over(errno);
    }
    socket_ = Watched::watch(context_.loop, std::move(socket));
    if (!socket_) return give_up("the kernel will watch no more sockets");
    socket_->when_writable([self = shared_from_this()] { self->hear_outcome(); });
  }

  void hear_outcome() {
    int error = 0;
    socklen_t size = sizeof error;
    if (::getsockopt(socket_->get(), SOL_SOCKET, SO_ERROR, &error, &size) < 0) error = errno;
    if (error != 0) return pass_over(error);
    const Address peer = to_address(candidates_[tried_ - 1]);
    promise_.complete(make_tcp_connection(context_, std::move(socket_), peer));
  }

  void give_up(std::string_view cause) {
    promise_.complete(network_error("connect to", name_, cause));
  }

  TcpContext& context_;
  Address name_;
  Promise<std::shared_ptr<Connection>> promise_;
  std::vector<SocketAddress> candidates_;
  std::size_t tried_ = 0;
  int other_error_ = 0;
  std::unique_ptr<Watched> socket_;
};

}  // namespace

Future<std::shared_ptr<Listener>> SystemNetwork::listen(Address address) {
  if (address.host.empty()) {
    // One IPv6 socket serves both families. The second is for machines without IPv6.
    const std::array everywhere{*parse_literal({"::", address.port}),
                                *parse_literal({"0.0.0.0", address.port})};
    return make_tcp_listener(context_, address, everywhere);
  }
  const Promise<std::shared_ptr<Listener>> promise;
  resolve(address, [this, address, promise](const Resolved& resolved) {
    promise.complete(resolved ? make_tcp_listener(context_, address, *resolved)
                              : network_error("listen on", address, resolved.error().message));
  });
  return promise.future();
}

Future<std::shared_ptr<Connection>> SystemNetwork::connect(Address address) {
  if (address.host.empty()) address.host = "localhost";
  const Promise<std::shared_ptr<Connection>> promise;
  const auto dialler = std::make_shared<Dialler>(context_, address, promise);
  resolve(address, [dialler](const Resolved& resolved) { dialler->start(resolved); });
  return promise.future();
}

std::string SystemNetwork::host_name() const {
  std::array<char, HOST_NAME_MAX + 1> name{};
  if (::gethostname(name.data(), name.size() - 1) < 0) return "localhost";
  return name.data();
}

Future<std::shared_ptr<Tls>> SystemNetwork::tls(const TlsSettings& settings) {
  using Loaded = Result<std::shared_ptr<Tls>>;
  if (std::shared_ptr<Tls> known = find_tls(settings)) return Loaded{std::move(known)};
  const Promise<std::shared_ptr<Tls>> promise;
  load_system_tls(context_, pools_.computation, settings, [this, settings, promise](Loaded loaded) {
    if (!loaded) return promise.complete(std::move(loaded));
    if (!find_tls(settings)) loaded_tls_.emplace_back(settings, *loaded);
    promise.complete(find_tls(settings));
  });
  return promise.future();
}

std::shared_ptr<Tls> SystemNetwork::find_tls(const TlsSettings& settings) const {
  for (const auto& [loaded_with, loaded] : loaded_tls_) {
    if (loaded_with == settings) return loaded;
  }
  return nullptr;
}

void SystemNetwork::resolve(const Address& address,
                            const std::function<void(const Resolved&)>& done) {
  if (const auto literal = parse_literal(address)) return done(std::vector{*literal});
  const auto resolved = std::make_shared<std::optional<Resolved>>();
  pools_.lookups.submit([address, resolved] { *resolved = look_up(address); },
                        [done, resolved] { done(**resolved); });
}

}  // namespace reprise::real
