#pragma once

#include <functional>
#include <memory>

#include "core/env/network.hpp"
#include "real/runtime/tcp_connection.hpp"
#include "real/runtime/thread_pool.hpp"
#include "real/runtime/tls_engine.hpp"

namespace reprise::real {

// Calls back, never inline, with the certificates for a handshake that begins now.
using TlsContextSource = std::function<void(std::function<void(const TlsContext&)>)>;

// Workers do the arithmetic of its handshake, and of large transfers. File ranges are read as any
// file is.
std::shared_ptr<Connection> make_tls_connection(TcpContext& tcp, ThreadPool& workers,
                                                std::shared_ptr<Connection> plain, TlsRole role,
                                                TlsContextSource source);

}  // namespace reprise::real
