// How the two ends of a connection learn who the other is.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.hpp"
#include "core/env/tls.hpp"

namespace reprise {

enum class SecurityProtocol { plaintext, ssl, sasl_plaintext, sasl_ssl };
enum class SaslMechanism { plain, scram_sha_256, scram_sha_512 };

// As Kafka spells them: "SASL_SSL", "SCRAM-SHA-256". Parsing takes either case.
std::string_view name_of(SecurityProtocol protocol);
std::string_view name_of(SaslMechanism mechanism);
std::optional<SecurityProtocol> parse_security_protocol(std::string_view name);
std::optional<SaslMechanism> parse_sasl_mechanism(std::string_view name);

constexpr bool uses_tls(SecurityProtocol protocol) {
  return protocol == SecurityProtocol::ssl || protocol == SecurityProtocol::sasl_ssl;
}

constexpr bool uses_sasl(SecurityProtocol protocol) {
  return protocol == SecurityProtocol::sasl_plaintext || protocol == SecurityProtocol::sasl_ssl;
}

// The end that calls.
struct Login {
  SecurityProtocol protocol = SecurityProtocol::plaintext;
  SaslMechanism mechanism = SaslMechanism::plain;
  std::string user;
  std::string password;
  TlsSettings tls;

  bool operator==(const Login&) const = default;
};

// The end that listens. What its protocol does not use stays as it is here.
struct ListenerSecurity {
  SecurityProtocol protocol = SecurityProtocol::plaintext;
  std::vector<SaslMechanism> mechanisms;
  SettingValues plain_passwords;                 // By user.
  std::chrono::milliseconds session_lifetime{};  // 0: a login lasts as long as its connection.
  TlsSettings tls;
  ClientAuth client_auth = ClientAuth::none;
  std::string principal_rules;

  // Whether nobody is served without proving a name.
  bool authenticates() const { return uses_sasl(protocol) || client_auth == ClientAuth::required; }
  bool operator==(const ListenerSecurity&) const = default;
};

// What a node's listeners share, and how it calls other nodes.
struct NodeSecurity {
  Login to_controllers;
  Login to_brokers;
  SettingValues initial_passwords;  // By user.
  std::chrono::milliseconds login_timeout{};
  std::chrono::milliseconds refusal_delay{};
  std::int32_t most_login_bytes = 0;
};

}  // namespace reprise
