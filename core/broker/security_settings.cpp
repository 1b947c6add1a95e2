#include "core/broker/security_settings.hpp"

#include <algorithm>

#include "core/access/jaas.hpp"
#include "core/access/principal_rules.hpp"
#include "core/access/tls_settings.hpp"
#include "core/base/text.hpp"
#include "core/broker/listener_settings.hpp"

namespace reprise {
namespace {

constexpr std::string_view http_listener_name = "HTTP";

// The settings as one listener sees them: its own, then everybody's.
class ListenerView {
 public:
  ListenerView(const GivenSettings& given, std::string_view name)
      : given_(given), name_(name), prefix_(fmt::format("listener.name.{}.", lower_case(name))) {}

  Result<ListenerSecurity> security(SecurityProtocol protocol) const {
    ListenerSecurity security{.protocol = protocol};
    if (uses_tls(protocol)) TRY(read_tls_side(security));
    if (uses_sasl(protocol)) TRY(read_sasl_side(security));
    return security;
  }

  // With no user if none is given.
  Result<Login> login(SecurityProtocol protocol, std::string_view mechanism_key) const {
    Login login{.protocol = protocol};
    if (uses_tls(protocol)) login.tls = TRY(tls());
    if (!uses_sasl(protocol)) return login;
    login.mechanism = given_.text(mechanism_key).empty()
                          ? TRY(mechanisms()).front()
                          : TRY(mechanism_in(mechanism_key, given_.text(mechanism_key)));
    const JaasEntry entry = TRY(jaas(login.mechanism));
    if (entry.option("password").empty()) return login;
    login.user = entry.option("username");
    login.password = entry.option("password");
    return login;
  }

  std::string own_jaas_key(SaslMechanism mechanism) const {
    return fmt::format("{}{}.sasl.jaas.config", prefix_, lower_case(name_of(mechanism)));
  }

  bool owns(std::string_view key) const { return key.starts_with(prefix_); }

 private:
  std::string key_of(std::string_view name) const {
    const std::string own = prefix_ + std::string{name};
    return given_.has(own) ? own : std::string{name};
  }

  Result<TlsSettings> tls() const {
    SettingValues values;
    for (const auto& [store, setting] : declared_tls_settings()) {
      const std::string key = key_of(setting.name);
      if (given_.has(key)) values.emplace(setting.name, given_.text(key));
    }
    Result<TlsSettings> read = read_tls_settings(values);
    if (read) return read;
    return fail(read.code(), "for listener {}, {}", name_, read.error().message);
  }

  Result<void> read_tls_side(ListenerSecurity& security) const {
    security.tls = TRY(tls());
    if (!security.tls.has_key()) {
      return given_.refuse(name_ == http_listener_name ? "http.listener" : "listeners",
                           "asks for TLS on {}, which has no certificate: set "
                           "ssl.keystore.location to a PEM or PKCS12 file",
                           name_);
    }
    const bool is_named_by_certificate =
        security.protocol == SecurityProtocol::ssl && name_ != http_listener_name;
    const std::string auth_key =
        is_named_by_certificate ? key_of("ssl.client.auth") : prefix_ + "ssl.client.auth";
    security.client_auth = TRY(client_auth_in(auth_key));
    if (security.client_auth != ClientAuth::none && !security.tls.has_truststore()) {
      return given_.refuse(auth_key, "needs ssl.truststore.location, to say who signs for clients");
    }
    const std::string rules_key = key_of("ssl.principal.mapping.rules");
    security.principal_rules = given_.text(rules_key);
    const Result<void> checked = check_principal_rules(security.principal_rules);
    if (!checked) return given_.refuse(rules_key, "{}", checked.error().message);
    return {};
  }

  Result<ClientAuth> client_auth_in(std::string_view key) const {
    const std::string value = lower_case(given_.text(key));
    if (value == "none") return ClientAuth::none;
    if (value == "requested") return ClientAuth::requested;
    if (value == "required") return ClientAuth::required;
    return given_.refuse(key, "cannot be {}: use none, requested or required", quote(value));
  }

  Result<void> read_sasl_side(ListenerSecurity& security) const {
    constexpr std::string_view user_prefix = "user_";
    security.mechanisms = TRY(mechanisms());
    security.session_lifetime = std::chrono::milliseconds{
        parse_integer(given_.text(key_of("connections.max.reauth.ms"))).value_or(0)};
    if (std::ranges::count(security.mechanisms, SaslMechanism::plain) == 0) return {};
    const JaasEntry entry = TRY(jaas(SaslMechanism::plain));
    for (const auto& [option, password] : entry.options) {
      if (!option.starts_with(user_prefix)) continue;
      security.plain_passwords[option.substr(user_prefix.size())] = password;
    }
    return {};
  }

  Result<SaslMechanism> mechanism_in(std::string_view key, std::string_view name) const {
    if (const std::optional<SaslMechanism> known = parse_sasl_mechanism(name)) return *known;
    return given_.refuse(key, "cannot hold {}: use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512",
                         quote(name));
  }

  Result<std::vector<SaslMechanism>> mechanisms() const {
    const std::string key = key_of("sasl.enabled.mechanisms");
    std::vector<SaslMechanism> all;
    for (const std::string& name : given_.items(key)) all.push_back(TRY(mechanism_in(key, name)));
    if (all.empty()) return given_.refuse(key, "is empty, so nobody could use {}", name_);
    return all;
  }

  Result<JaasEntry> jaas(SaslMechanism mechanism) const {
    const std::string own = own_jaas_key(mechanism);
    const std::string key = given_.has(own) ? own : key_of("sasl.jaas.config");
    Result<JaasEntry> entry = parse_jaas(given_.text(key));
    if (!entry) return given_.refuse(key, "{}", entry.error().message);
    return entry;
  }

  const GivenSettings& given_;
  std::string name_;
  std::string prefix_;
};

Result<SettingValues> read_initial_users(const GivenSettings& given) {
  constexpr std::string_view key = "sasl.initial.users";
  SettingValues passwords;
  for (const std::string& item : given.items(key)) {
    const std::size_t colon = item.find(':');
    if (colon == 0 || colon >= item.size() - 1) {
      return given.refuse(key, "cannot be read at user {}: write NAME:PASSWORD, with commas",
                          passwords.size() + 1);
    }
    passwords[item.substr(0, colon)] = item.substr(colon + 1);
  }
  return passwords;
}

bool names_other_nodes(const BrokerSettings& settings) {
  const auto is_another = [&](const PeerAddress& voter) { return voter.node != settings.node_id; };
  return std::ranges::any_of(settings.quorum_voters, is_another) ||
         !settings.quorum_bootstrap_servers.empty();
}

// Nodes are set up alike, so a login that this node's own listener would refuse is a mistake.
Result<void> check_login(const GivenSettings& given, const BrokerSettings& settings,
                         const std::string& listener, const Login& login,
                         std::string_view mechanism_key) {
  if (!uses_sasl(login.protocol) || !names_other_nodes(settings)) return {};
  const auto own = std::ranges::find(settings.listeners, listener, &ListenerSettings::name);
  if (own != settings.listeners.end() &&
      std::ranges::count(own->security.mechanisms, login.mechanism) == 0) {
    return given.refuse(mechanism_key,
                        "is {}, which {} does not offer: add it to sasl.enabled.mechanisms",
                        name_of(login.mechanism), listener);
  }
  if (!login.user.empty()) return {};
  return fail(ErrorCode::invalid_config,
              "this node has no name and password for listener {} of other nodes: set {} to "
              R"(MODULE required username="NAME" password="SECRET";)",
              listener, ListenerView{given, listener}.own_jaas_key(login.mechanism));
}

Result<Login> read_login_to_controllers(const GivenSettings& given,
                                        const BrokerSettings& settings) {
  constexpr std::string_view mechanism_key = "sasl.mechanism.controller.protocol";
  const std::vector<std::string> names = controller_listener_names(given);
  if (names.empty()) return Login{};
  const SecurityProtocol protocol =
      TRY(protocol_of(given, names.front())).value_or(SecurityProtocol::plaintext);
  Login login = TRY(ListenerView{given, names.front()}.login(protocol, mechanism_key));
  TRY(check_login(given, settings, names.front(), login, mechanism_key));
  return login;
}

// Unlike Kafka's, a controller calls brokers. What its settings leave open of that is as for its
// calls to controllers.
Result<Login> read_login_to_brokers(const GivenSettings& given, const BrokerSettings& settings) {
  constexpr std::string_view mechanism_key = "sasl.mechanism.inter.broker.protocol";
  const Login& usual = settings.security.to_controllers;
  const std::string name =
      settings.is_broker ? settings.inter_broker_listener : wanted_inter_broker_listener(given);
  const std::optional<SecurityProtocol> protocol = TRY(protocol_of(given, name));
  if (!protocol) return usual;
  Login login = TRY(ListenerView{given, name}.login(*protocol, mechanism_key));
  if (!settings.is_broker && uses_sasl(*protocol) && login.user.empty()) {
    login.user = usual.user;
    login.password = usual.password;
  }
  TRY(check_login(given, settings, name, login, mechanism_key));
  return login;
}

void warn_of_stray_overrides(const GivenSettings& given, const BrokerSettings& settings,
                             std::vector<std::string>& warnings) {
  std::vector<std::string> names = controller_listener_names(given);
  names.emplace_back(http_listener_name);
  names.push_back(wanted_inter_broker_listener(given));
  for (const ListenerSettings& listener : settings.listeners) names.push_back(listener.name);
  for (const auto& entry : given.values()) {
    const std::string& key = entry.first;
    const auto owns_it = [&](const std::string& name) {
      return ListenerView{given, name}.owns(key);
    };
    if (!find_listener_override(key) || std::ranges::any_of(names, owns_it)) continue;
    warnings.push_back(fmt::format("{}: {} is ignored: name one of the listeners, in lower case",
                                   given.origin_of(key), quote(key)));
  }
}

// Whoever reaches such a listener can read and change the metadata, credentials included.
void warn_of_open_controllers(const GivenSettings& given, const BrokerSettings& settings,
                              std::vector<std::string>& warnings) {
  const auto authenticates = [](const ListenerSettings& one) {
    return one.security.authenticates();
  };
  if (std::ranges::none_of(settings.listeners, authenticates)) return;
  for (const ListenerSettings& listener : settings.listeners) {
    if (!listener.is_controller || authenticates(listener)) continue;
    warnings.push_back(given.about(
        "listeners",
        "has {}, on which anybody may act as a node: give it SASL or ssl.client.auth=required, or "
        "let only nodes reach it",
        listener.name));
  }
}

}  // namespace

Result<void> read_security(const GivenSettings& given, BrokerSettings& settings) {
  for (ListenerSettings& listener : settings.listeners) {
    listener.security =
        TRY(ListenerView{given, listener.name}.security(listener.security.protocol));
  }
  settings.http_security =
      TRY(ListenerView{given, http_listener_name}.security(settings.http_security.protocol));
  settings.security = TRY(read_settings(declared_security_settings(), given.values()));
  settings.security.initial_passwords = TRY(read_initial_users(given));
  settings.security.to_controllers = TRY(read_login_to_controllers(given, settings));
  settings.security.to_brokers = TRY(read_login_to_brokers(given, settings));
  return {};
}

void warn_of_security(const GivenSettings& given, const BrokerSettings& settings,
                      std::vector<std::string>& warnings) {
  warn_of_stray_overrides(given, settings, warnings);
  warn_of_open_controllers(given, settings, warnings);
}

}  // namespace reprise
