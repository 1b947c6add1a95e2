#include "real/runtime/reserved_port.hpp"

#include <cerrno>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace reprise::real {

ReservedPort::ReservedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  sockaddr_in bound{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* any_kind = reinterpret_cast<sockaddr*>(&bound);
  socklen_t size = sizeof bound;
  if (socket_ < 0 || ::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket_, any_kind, size) != 0 || ::getsockname(socket_, any_kind, &size) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot reserve a port"};
  }
  number_ = ntohs(bound.sin_port);
}

ReservedPort::~ReservedPort() {
  ::close(socket_);
}

}  // namespace reprise::real
