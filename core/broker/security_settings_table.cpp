// Those with no member here are read in security_settings.cpp.
#include <algorithm>

#include "core/access/tls_settings.hpp"
#include "core/broker/security_settings.hpp"

namespace reprise {
namespace {

constexpr Declared<NodeSecurity> security_table[] = {
    {into<&NodeSecurity::refusal_delay>,
     {.name = "connection.failed.authentication.delay.ms",
      .type = SettingType::int32,
      .fallback = "100",
      .least = 0,
      .meaning = "How long a client with a wrong name or password waits to be told."}},
    {nullptr,
     {.name = "connections.max.reauth.ms",
      .type = SettingType::int64,
      .fallback = "0",
      .least = 0,
      .meaning = "How soon a client must repeat its SASL login or lose its connection; 0 for "
                 "never."}},
    {nullptr,
     {.name = "sasl.enabled.mechanisms",
      .type = SettingType::list,
      .fallback = "SCRAM-SHA-256,SCRAM-SHA-512",
      .meaning = "Which of PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512 a SASL listener offers."}},
    {nullptr,
     {.name = "sasl.initial.users",
      .type = SettingType::password,
      .meaning = "The first users, as NAME:PASSWORD with commas. Each is accepted, by any "
                 "mechanism, while the cluster has no credential of that name."}},
    {nullptr,
     {.name = "sasl.jaas.config",
      .type = SettingType::password,
      .meaning = "The username and password with which this node logs in to others, and the "
                 "user_NAME passwords that PLAIN accepts."}},
    {nullptr,
     {.name = "sasl.mechanism.controller.protocol",
      .meaning = "How this node logs in to controllers. If not set: the first mechanism that their "
                 "listener offers."}},
    {nullptr,
     {.name = "sasl.mechanism.inter.broker.protocol",
      .meaning = "How this node logs in to brokers. If not set: the first mechanism that their "
                 "listener offers."}},
    {into<&NodeSecurity::most_login_bytes>,
     {.name = "sasl.server.max.receive.size",
      .type = SettingType::int32,
      .fallback = "524288",
      .least = 1,
      .meaning = "The largest request from a client that has not logged in yet."}},
    {nullptr,
     {.name = "security.inter.broker.protocol",
      .meaning = "Chooses the listener for other brokers by its protocol, where "
                 "inter.broker.listener.name chooses it by name."}},
    {into<&NodeSecurity::login_timeout>,
     {.name = "socket.connection.setup.timeout.ms",
      .type = SettingType::int32,
      .fallback = "10000",
      .least = 1,
      .meaning = "How long a new connection may take over TLS's handshake and SASL's login."}},
    {nullptr,
     {.name = "ssl.client.auth",
      .fallback = "none",
      .meaning = "Whether a client's certificate is required, requested or none. A SASL_SSL or "
                 "HTTPS listener heeds this only under its own prefix."}},
    {nullptr,
     {.name = "ssl.principal.mapping.rules",
      .fallback = "DEFAULT",
      .meaning = "How a certificate's subject becomes a user's name: a list of "
                 "RULE:PATTERN/REPLACEMENT/ and DEFAULT, which keeps it whole."}},
};

constexpr std::string_view overridable_names[] = {"connections.max.reauth.ms",
                                                  "sasl.enabled.mechanisms", "sasl.jaas.config",
                                                  "ssl.client.auth", "ssl.principal.mapping.rules"};

}  // namespace

std::span<const Declared<NodeSecurity>> declared_security_settings() {
  return security_table;
}

std::optional<Setting> find_listener_override(std::string_view key) {
  if (!key.starts_with("listener.name.")) return std::nullopt;
  const auto is_named = [&](const Setting& setting) {
    return key.ends_with(fmt::format(".{}", setting.name));
  };
  for (const auto& [store, setting] : declared_tls_settings()) {
    if (is_named(setting)) return setting;
  }
  for (const auto& [store, setting] : security_table) {
    if (is_named(setting) && std::ranges::count(overridable_names, setting.name) > 0) {
      return setting;
    }
  }
  return std::nullopt;
}

}  // namespace reprise
