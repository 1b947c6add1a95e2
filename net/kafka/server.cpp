#include "net/kafka/server.hpp"

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/conversation.hpp"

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

void serve(const Env& env, Broker& broker, Listener& listener, const std::string& listener_name) {
  Scope conversations{env};
  while (true) {
    conversations.spawn([&, connection = accept_patiently(env, listener, listener_name)]() mutable {
      converse(env, broker, listener_name, std::move(connection));
    });
    // Accepting need not wait, and a flood of connections must not keep the others from running.
    yield(env);
  }
}

}  // namespace reprise::kafka
