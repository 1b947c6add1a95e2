#include "sim/world/process_network.hpp"

#include <algorithm>

#include "sim/world/port.hpp"

namespace reprise::sim {
namespace {

bool is_loopback(std::string_view host) {
  return host == "localhost" || host == "127.0.0.1" || host == "::1";
}

bool is_wildcard(std::string_view host) {
  return host.empty() || host == "0.0.0.0" || host == "::";
}

Error network_error(std::string_view verb, const Address& address, std::string_view cause) {
  return fail(ErrorCode::network_exception, "cannot {} {}: {}", verb, to_string(address), cause);
}

}  // namespace

Future<std::shared_ptr<Listener>> ProcessNetwork::listen(Address address) {
  if (dead_) return network_error("listen on", address, "the process is dead");
  if (!is_wildcard(address.host) && !is_loopback(address.host) && address.host != host_.name) {
    return network_error("listen on", address, "Cannot assign requested address");
  }
  if (host_.ports.contains(address.port)) {
    return network_error("listen on", address, "Address already in use");
  }
  const Endpoint endpoint{host_, address.port == 0 ? pick_port() : address.port, this};
  return Result<std::shared_ptr<Listener>>{std::make_shared<Port>(endpoint, address.host)};
}

Future<std::shared_ptr<Connection>> ProcessNetwork::connect(Address address) {
  const bool is_local = is_loopback(address.host) || is_wildcard(address.host);
  Host* server = is_local ? &host_ : fabric_.find_host(address.host);
  if (server == nullptr) return network_error("connect to", address, "Name or service not known");
  const Attempt attempt{std::move(address), *server, timeline_.now(), {}};
  dial(attempt);
  return attempt.promise.future();
}

void ProcessNetwork::cut() {
  dead_ = true;
  const auto ports = host_.ports;
  for (const auto& [number, port] : ports) {
    if (port->endpoint().owner == this) port->shut();
  }
  for (const auto& socket : fabric_.sockets_on(host_)) {
    if (socket->local().owner == this) socket->abort();
  }
}

void ProcessNetwork::dial(const Attempt& attempt) {
  Link& link = fabric_.link(host_, attempt.server);
  const Duration start = std::max(timeline_.now(), link.stalled_until());
  timeline_.at(start + link.draw_delay(attempt.flow()), [this, attempt] { arrive(attempt); });
}

void ProcessNetwork::arrive(const Attempt& attempt) {
  if (dead_) {
    attempt.promise.complete(network_error("connect to", attempt.address, "the process is dead"));
  } else if (!attempt.server.powered) {
    attempt.server.when_powered.emplace_back([this, attempt] { dial(attempt); });
  } else if (timeline_.now() < fabric_.link(host_, attempt.server).stalled_until()) {
    dial(attempt);
  } else if (is_cut(attempt)) {
    dial_later(attempt);
  } else {
    const auto outcome = establish(attempt);
    timeline_.record("connect", stable_hash(attempt.server.name), outcome.ok());
    timeline_.after(fabric_.link(attempt.server, host_).draw_delay(attempt.flow().reversed()),
                    [promise = attempt.promise, outcome] { promise.complete(outcome); });
  }
}

// A handshake needs both ways, and so does a refusal.
bool ProcessNetwork::is_cut(const Attempt& attempt) {
  return fabric_.link(host_, attempt.server).is_cut(attempt.flow()) ||
         fabric_.link(attempt.server, host_).is_cut(attempt.flow().reversed());
}

// As Linux does: after one second, then two, then four, for about two minutes.
void ProcessNetwork::dial_later(const Attempt& attempt) {
  const Duration waited = timeline_.now() - attempt.began;
  if (waited < std::chrono::minutes{2}) {
    timeline_.after(waited + std::chrono::seconds{1}, [this, attempt] { dial(attempt); });
  } else {
    attempt.promise.complete(network_error("connect to", attempt.address, "Connection timed out"));
  }
}

Result<std::shared_ptr<Connection>> ProcessNetwork::establish(const Attempt& attempt) {
  const auto found = attempt.server.ports.find(attempt.address.port);
  Port* port = found == attempt.server.ports.end() ? nullptr : found->second;
  if (port == nullptr || (is_loopback(port->address().host) && &attempt.server != &host_)) {
    return fail(ErrorCode::broker_not_available, "cannot connect to {}: Connection refused",
                to_string(attempt.address));
  }
  const auto [near, far] = fabric_.join({host_, pick_port(), this}, port->endpoint());
  port->admit(far);
  return near->handle();
}

std::uint16_t ProcessNetwork::pick_port() {
  constexpr std::uint16_t first_ephemeral = 32768;
  std::uint16_t port = 0;
  do {
    port = first_ephemeral | host_.ports_picked++;
  } while (host_.ports.contains(port));
  return port;
}

}  // namespace reprise::sim
