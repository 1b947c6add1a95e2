#include "sim/world/port.hpp"

#include <utility>

namespace reprise::sim {

Port::Port(Endpoint endpoint, std::string bound_to)
    : endpoint_(endpoint), bound_to_(std::move(bound_to)) {
  endpoint_.host.ports.emplace(endpoint_.port, this);
}

Future<std::shared_ptr<Connection>> Port::accept() {
  invariant(!accepting_, "one accept is under way at a time");
  if (shut_) return shut_error();
  if (backlog_.empty()) return accepting_.emplace().future();
  const std::shared_ptr<Socket> socket = std::move(backlog_.front());
  backlog_.pop_front();
  return Result<std::shared_ptr<Connection>>{socket->handle()};
}

void Port::admit(std::shared_ptr<Socket> socket) {
  if (accepting_) {
    std::exchange(accepting_, std::nullopt)->complete(socket->handle());
  } else {
    backlog_.push_back(std::move(socket));
  }
}

void Port::shut() {
  if (std::exchange(shut_, true)) return;
  endpoint_.host.ports.erase(endpoint_.port);
  for (const auto& socket : std::exchange(backlog_, {})) socket->abort();
  if (accepting_) std::exchange(accepting_, std::nullopt)->complete(shut_error());
}

Error Port::shut_error() const {
  return fail(ErrorCode::network_exception, "cannot accept on {}: the listener is closed",
              to_string(address()));
}

}  // namespace reprise::sim
