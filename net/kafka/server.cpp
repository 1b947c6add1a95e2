#include "net/kafka/server.hpp"

#include "core/env/wait.hpp"

namespace reprise::kafka {
namespace {

// Accepting fails when descriptors run out, and then goes on failing until some are closed.
std::shared_ptr<Connection> accept_patiently(const Env& env, Listener& listener,
                                             const std::string& name) {
  constexpr std::chrono::milliseconds pause{100};
  for (bool is_first_try = true;; is_first_try = false) {
    Result<std::shared_ptr<Connection>> accepted = await(env, listener.accept());
    if (accepted) return std::move(*accepted);
    if (is_first_try) {
      env.log.warning("listener {} cannot accept connections: {}", name, accepted.error().message);
    }
    sleep_for(env, pause);
  }
}

}  // namespace

void accept_connections(const Env& env, Listener& listener, const std::string& listener_name,
                        const std::function<void(std::shared_ptr<Connection>)>& welcome) {
  while (true) {
    welcome(accept_patiently(env, listener, listener_name));
    // Accepting need not wait, and a flood of connections must not keep the others from running.
    yield(env);
  }
}

}  // namespace reprise::kafka
