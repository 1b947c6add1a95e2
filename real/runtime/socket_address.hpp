#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <sys/socket.h>

#include "core/env/network.hpp"

namespace reprise::real {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  int family() const { return storage.ss_family; }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

// An IPv4 peer of an IPv6 socket is shown as IPv4.
Address to_address(const SocketAddress& address);

// Nothing if the host is not an IPv4 or IPv6 literal.
std::optional<SocketAddress> parse_literal(const Address& address);
// Blocks. IPv4 addresses come first, as they do for Kafka. An error holds only the cause.
Result<std::vector<SocketAddress>> look_up(const Address& address);

// "cannot listen on 127.0.0.1:9092: Address already in use"
Error network_error(std::string_view verb, const Address& address, std::string_view cause);

}  // namespace reprise::real
