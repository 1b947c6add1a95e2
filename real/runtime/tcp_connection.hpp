#pragma once

#include <cstddef>
#include <memory>

#include "core/env/logger.hpp"
#include "core/env/network.hpp"
#include "real/runtime/buffer_pool.hpp"
#include "real/runtime/thread_pool.hpp"

namespace reprise::real {

// What the listeners and connections of one runtime share.
struct TcpContext {
  Loop& loop;
  ThreadPools& pools;
  BufferPool& buffers;
  Logger& log;
  std::size_t most_connections;
  std::size_t connections = 0;
};

// A non-blocking socket, or none with errno set.
Descriptor open_tcp_socket(int family);
void set_socket_option(const Descriptor& socket, int level, int option, int value);

std::shared_ptr<Connection> make_tcp_connection(TcpContext& context,
                                                std::unique_ptr<Watched> socket, Address peer);

}  // namespace reprise::real
