#include "net/kafka/node_authority.hpp"

#include <algorithm>

#include "core/access/authorizer.hpp"
#include "core/access/principal_rules.hpp"
#include "core/access/scram.hpp"
#include "core/base/text.hpp"
#include "core/env/wait.hpp"

namespace reprise::kafka {
namespace {

Result<std::string> own_principal(const Env& env, const Login& login,
                                  const ListenerSettings& listener) {
  if (uses_sasl(listener.security.protocol)) return "User:" + login.user;
  const std::shared_ptr<Tls> tls = TRY(await(env, env.network.tls(login.tls)));
  return "User:" + TRY(user_of_subject(listener.security.principal_rules, tls->subject()));
}

Result<void> require_node_principal(const Context& context, const ListenerSettings& listener,
                                    const Login& login) {
  const Result<std::string> own = own_principal(context.env, login, listener);
  if (own && *own == context.principal) return {};
  const Broker& broker = context.broker;
  const access::Caller caller{context.principal, context.client_host};
  if (access::has_cluster_authority(broker.settings().access, broker.image(), caller)) return {};
  return fail(ErrorCode::cluster_authorization_failed,
              "{} may not act as a node: if it is one, add it to super.users",
              quote(context.principal));
}

bool is_valid_pass(const Image& image, std::string_view pass) {
  constexpr std::size_t most_ids = 2;
  const std::vector<std::string> ids = list_items(pass);
  if (ids.size() > most_ids) return false;
  for (const auto& [node, broker] : image.brokers()) {
    if (!broker.incarnation.known()) continue;
    const std::string life = to_string(broker.incarnation);
    const auto is_that_life = [&](const std::string& id) { return is_same_secret(id, life); };
    if (std::ranges::any_of(ids, is_that_life)) return true;
  }
  return false;
}

}  // namespace

const Login* own_login_at(const BrokerSettings& settings, const ListenerSettings& listener) {
  if (listener.is_controller) return &settings.security.to_controllers;
  return listener.name == settings.inter_broker_listener ? &settings.security.to_brokers : nullptr;
}

bool could_log_in_as_node(const Broker& broker, std::string_view principal) {
  const BrokerSettings& settings = broker.settings();
  for (const Login* own : {&settings.security.to_brokers, &settings.security.to_controllers}) {
    if (uses_sasl(own->protocol) && principal == "User:" + own->user) return true;
  }
  return access::has_cluster_authority(settings.access, broker.image(), {principal});
}

// Either of the two may have missed that the other has started again. But whichever registered
// later knows both lives, so one of the two is good.
std::string pass_for(const Broker& self, const Address& callee) {
  std::string own;
  std::string theirs;
  for (const auto& [node, broker] : self.image().brokers()) {
    if (node == self.settings().node_id) {
      own = to_string(broker.incarnation);
    } else if (broker.peer_address() == callee && (theirs.empty() || broker.is_live())) {
      theirs = to_string(broker.incarnation);
    }
  }
  return own + "," + theirs;
}

Result<void> require_node(const Context& context, const ListenerSettings& listener,
                          std::string_view pass) {
  const Login* login = own_login_at(context.broker.settings(), listener);
  if (login == nullptr) {
    return fail(ErrorCode::cluster_authorization_failed,
                "it calls as a node, but listener {} is for clients only", listener.name);
  }
  if (listener.security.authenticates()) return require_node_principal(context, listener, *login);
  if (listener.is_controller || is_valid_pass(context.broker.image(), pass)) return {};
  return Error{ErrorCode::cluster_authorization_failed,
               "it calls as a node, but does not know this cluster's present brokers"};
}

}  // namespace reprise::kafka
