#pragma once

#include <functional>
#include <memory>

#include "real/runtime/tcp_connection.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

// Calls back when a worker has read the files. They are read again before each handshake; if what
// they hold then cannot be used, that is logged, and what they held before stays in use.
void load_system_tls(TcpContext& tcp, ThreadPool& workers, const TlsSettings& settings,
                     std::function<void(Result<std::shared_ptr<Tls>>)> done);

}  // namespace reprise::real
