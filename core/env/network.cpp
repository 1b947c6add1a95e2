#include "core/env/network.hpp"

#include <fmt/core.h>

namespace reprise {

std::string to_string(const Address& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  if (is_ipv6) return fmt::format("[{}]:{}", address.host, address.port);
  return fmt::format("{}:{}", address.host, address.port);
}

Future<std::shared_ptr<Tls>> Network::tls(const TlsSettings& /*settings*/) {
  return Error{ErrorCode::invalid_config,
               "a simulated network has no TLS: use PLAINTEXT or SASL_PLAINTEXT"};
}

}  // namespace reprise
