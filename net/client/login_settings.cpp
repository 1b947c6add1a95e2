#include "net/client/login_settings.hpp"

#include "core/access/jaas.hpp"
#include "core/access/tls_settings.hpp"
#include "core/base/text.hpp"

namespace reprise::client {
namespace {

struct GivenLogin {
  std::string protocol;
  std::string mechanism;
  std::string jaas;
  std::string user;
  std::string password;
};

constexpr Declared<GivenLogin> login_table[] = {
    {into<&GivenLogin::jaas>,
     {.name = "sasl.jaas.config",
      .type = SettingType::password,
      .meaning = "The username and password, as Java's clients take them."}},
    {into<&GivenLogin::mechanism>,
     {.name = "sasl.mechanisms", .meaning = "librdkafka's name for sasl.mechanism, which wins."}},
    {into<&GivenLogin::mechanism>,
     {.name = "sasl.mechanism",
      .meaning = "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. If not set: SCRAM-SHA-256, or PLAIN with "
                 "Java's PlainLoginModule."}},
    {into<&GivenLogin::password>,
     {.name = "sasl.password",
      .type = SettingType::password,
      .meaning = "The password. It wins over sasl.jaas.config."}},
    {into<&GivenLogin::user>,
     {.name = "sasl.username", .meaning = "The user. It wins over sasl.jaas.config."}},
    {into<&GivenLogin::protocol>,
     {.name = "security.protocol",
      .fallback = "PLAINTEXT",
      .meaning = "PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, as the listener has it."}},
    {nullptr,
     {.name = "ssl.protocol", .meaning = "Not needed: ssl.enabled.protocols says what is used."}},
};

Result<SaslMechanism> mechanism_of(const GivenLogin& given, const JaasEntry& jaas) {
  if (given.mechanism.empty()) {
    return jaas.module.ends_with("PlainLoginModule") ? SaslMechanism::plain
                                                     : SaslMechanism::scram_sha_256;
  }
  if (const auto mechanism = parse_sasl_mechanism(given.mechanism)) return *mechanism;
  return fail(ErrorCode::invalid_config,
              "sasl.mechanism cannot be {}: use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512",
              quote(given.mechanism));
}

Result<void> read_sasl(const GivenLogin& given, Login& login) {
  const Result<JaasEntry> jaas = parse_jaas(given.jaas);
  if (!jaas) return fail(jaas.code(), "sasl.jaas.config {}", jaas.error().message);
  login.mechanism = TRY(mechanism_of(given, *jaas));
  login.user = given.user.empty() ? jaas->option("username") : given.user;
  login.password = given.password.empty() ? jaas->option("password") : given.password;
  if (!login.user.empty() && !login.password.empty()) return {};
  return fail(ErrorCode::invalid_config,
              "security.protocol={} needs sasl.username and sasl.password, or sasl.jaas.config",
              name_of(login.protocol));
}

}  // namespace

std::vector<const Setting*> login_settings() {
  std::vector<const Setting*> all;
  for (const auto& declared : login_table) all.push_back(&declared.setting);
  for (const auto& declared : declared_tls_settings()) all.push_back(&declared.setting);
  return all;
}

Result<Login> read_login(const SettingValues& values) {
  const GivenLogin given = TRY(read_settings(login_table, values));
  const std::optional<SecurityProtocol> protocol = parse_security_protocol(given.protocol);
  if (!protocol) {
    return fail(ErrorCode::invalid_config,
                "security.protocol cannot be {}: use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                quote(given.protocol));
  }
  Login login{.protocol = *protocol};
  if (uses_tls(login.protocol)) login.tls = TRY(read_tls_settings(values));
  if (uses_sasl(login.protocol)) TRY(read_sasl(given, login));
  return login;
}

}  // namespace reprise::client
