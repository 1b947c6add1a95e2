#pragma once

#include <string_view>

#include "core/base/fields.hpp"
#include "core/broker/broker.hpp"

namespace reprise::kafka {

class ClientThrottle;
class ConsumerSession;

// What a handler knows besides its request.
struct Context {
  const Env& env;
  Broker& broker;
  // The one that the client connected to.
  std::string_view listener;
  Version version = 0;
  std::string_view client_id;
  std::string_view client_host;
  ConsumerSession* fetch_session = nullptr;  // The connection's.
  std::string_view principal = anonymous_user;
  ClientThrottle* throttle = nullptr;  // The connection's.
};

}  // namespace reprise::kafka
