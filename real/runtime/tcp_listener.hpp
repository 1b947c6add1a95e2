#pragma once

#include <memory>
#include <span>

#include "real/runtime/socket_address.hpp"
#include "real/runtime/tcp_connection.hpp"

namespace reprise::real {

// Listens on the first of the candidates that this machine has. `name` is what was asked for.
Result<std::shared_ptr<Listener>> make_tcp_listener(TcpContext& context, const Address& name,
                                                    std::span<const SocketAddress> candidates);

}  // namespace reprise::real
