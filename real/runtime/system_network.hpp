#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "real/runtime/socket_address.hpp"
#include "real/runtime/tcp_connection.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

class SystemNetwork final : public Network {
 public:
  explicit SystemNetwork(TcpContext context) : context_(context), pools_(context.pools) {}

  Future<std::shared_ptr<Listener>> listen(Address address) override;
  Future<std::shared_ptr<Connection>> connect(Address address) override;
  std::string host_name() const override;
  Future<std::shared_ptr<Tls>> tls(const TlsSettings& settings) override;

 private:
  using Resolved = Result<std::vector<SocketAddress>>;

  // Calls back inline for a literal. A name is looked up by a worker.
  void resolve(const Address& address, const std::function<void(const Resolved&)>& done);

  // Null if there is none yet.
  std::shared_ptr<Tls> find_tls(const TlsSettings& settings) const;

  TcpContext context_;
  ThreadPools& pools_;
  std::vector<std::pair<TlsSettings, std::shared_ptr<Tls>>> loaded_tls_;
};

}  // namespace reprise::real
