#include "real/runtime/socket_address.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <string>

#include <netdb.h>
#include <netinet/in.h>

#include "real/runtime/descriptor.hpp"

namespace reprise::real {
namespace {

Result<std::vector<SocketAddress>> get_addresses(const Address& address, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  const std::string port = std::to_string(address.port);
  const int status = ::getaddrinfo(address.host.c_str(), port.c_str(), &hints, &first);
  if (status != 0) {
    return Error{.message = status == EAI_SYSTEM ? cause_of(errno) : ::gai_strerror(status)};
  }
  std::vector<SocketAddress> found;
  for (const addrinfo* info = first; info != nullptr; info = info->ai_next) {
    SocketAddress& copy = found.emplace_back();
    std::memcpy(&copy.storage, info->ai_addr, info->ai_addrlen);
    copy.size = info->ai_addrlen;
  }
  ::freeaddrinfo(first);
  return found;
}

}  // namespace

Address to_address(const SocketAddress& address) {
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(address.get(), address.size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  std::string_view host = text.data();
  constexpr std::string_view mapped = "::ffff:";
  if (host.starts_with(mapped) && host.find('.') != host.npos) host.remove_prefix(mapped.size());

  // The port lies at the same place in both families.
  sockaddr_in ipv4{};
  std::memcpy(&ipv4, &address.storage, sizeof ipv4);
  return {std::string{host}, ntohs(ipv4.sin_port)};
}

std::optional<SocketAddress> parse_literal(const Address& address) {
  const auto parsed = get_addresses(address, AI_NUMERICHOST);
  if (!parsed) return std::nullopt;
  return parsed->front();
}

Result<std::vector<SocketAddress>> look_up(const Address& address) {
  const std::vector<SocketAddress> all = TRY(get_addresses(address, 0));
  const auto is_ipv4 = [](const SocketAddress& one) { return one.family() == AF_INET; };
  std::vector<SocketAddress> found;
  std::ranges::copy_if(all, std::back_inserter(found), is_ipv4);
  std::ranges::remove_copy_if(all, std::back_inserter(found), is_ipv4);
  return found;
}

Error network_error(std::string_view verb, const Address& address, std::string_view cause) {
  return fail(ErrorCode::network_exception, "cannot {} {}: {}", verb, to_string(address), cause);
}

}  // namespace reprise::real
