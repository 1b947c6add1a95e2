#pragma once

#include <functional>
#include <vector>

#include "real/runtime/socket_address.hpp"
#include "real/runtime/tcp_connection.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

class SystemNetwork final : public Network {
 public:
  SystemNetwork(TcpContext context, ThreadPool& lookups) : context_(context), lookups_(lookups) {}

  Future<std::shared_ptr<Listener>> listen(Address address) override;
  Future<std::shared_ptr<Connection>> connect(Address address) override;
  std::string host_name() const override;

 private:
  using Resolved = Result<std::vector<SocketAddress>>;

  // Calls back inline for a literal. A name is looked up by a worker.
  void resolve(const Address& address, const std::function<void(const Resolved&)>& done);

  TcpContext context_;
  ThreadPool& lookups_;
};

}  // namespace reprise::real
