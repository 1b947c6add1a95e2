// Byte streams that connect, stall, reset and deliver in pieces. Errors are network_exception.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/env/future.hpp"
#include "core/env/tls.hpp"

namespace reprise {

struct Address {
  std::string host;  // A name or a literal, IPv6 without brackets. To listen everywhere: empty.
  std::uint16_t port = 0;

  void fields(auto& f) {
    f(host);
    f(port);
  }
  auto operator<=>(const Address&) const = default;
};

// "localhost:9092", "[::1]:9092"
std::string to_string(const Address& address);

// One receive and one send may be under way at a time. Closes with its last reference.
class Connection {
 public:
  virtual ~Connection() = default;

  // The next bytes, once `at_least` (one or more) have arrived. Memory follows what has arrived,
  // not what was asked for. Fails if the stream ends first.
  virtual Future<Bytes> receive(std::size_t at_least, std::size_t at_most) = 0;

  // Completes when the chunks have been handed over, which says nothing of their arrival. A file
  // range is read at any time until it is delivered, so its bytes must never change.
  virtual Future<void> send(std::vector<Chunk> chunks) = 0;

  // Fails the operations under way, and all later ones. The peer receives what was handed over and
  // then the end of the stream; or a reset, if it has sent something that we leave unread.
  virtual void close() = 0;

  virtual Address peer() const = 0;

  // Once TLS has shaken hands, the subject of the peer's certificate as in RFC 2253. Empty if it
  // has shown none. This counts as a receive.
  virtual Future<std::string> peer_subject() { return Result<std::string>{std::string{}}; }
};

// Stops listening with its last reference, and fails an accept under way.
class Listener {
 public:
  virtual ~Listener() = default;

  // One at a time.
  virtual Future<std::shared_ptr<Connection>> accept() = 0;
  // With the port that was picked, if 0 was asked for.
  virtual Address address() const = 0;
};

class Network {
 public:
  virtual ~Network() = default;

  virtual Future<std::shared_ptr<Listener>> listen(Address address) = 0;
  // May never complete: wait with a deadline. Fails with broker_not_available if, and only if, the
  // machine answers that nothing listens there.
  virtual Future<std::shared_ptr<Connection>> connect(Address address) = 0;
  // The name by which others reach this machine.
  virtual std::string host_name() const = 0;

  // Equal settings give the same one. Fails with invalid_config if they cannot be used, and in a
  // world that has no TLS.
  virtual Future<std::shared_ptr<Tls>> tls(const TlsSettings& settings);
};

}  // namespace reprise
