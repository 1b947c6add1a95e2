#include "core/access/tls_settings.hpp"

#include <algorithm>

namespace reprise {
namespace {

void into_host_name_check(TlsSettings& settings, std::string_view value) {
  settings.verifies_host_name = !value.empty() && lower_case(value) != "none";
}

constexpr Declared<TlsSettings> tls_table[] = {
    {into<&TlsSettings::truststore_file>,
     {.name = "ssl.ca.location",
      .meaning = "librdkafka's name for ssl.truststore.location, which wins."}},
    {into<&TlsSettings::certificate_file>,
     {.name = "ssl.certificate.location",
      .meaning = "A PEM file with this end's certificate chain. It goes with ssl.key.location."}},
    {into<&TlsSettings::cipher_suites>,
     {.name = "ssl.cipher.suites",
      .type = SettingType::list,
      .meaning = "The cipher suites to allow, by their standard names. If not set: OpenSSL's."}},
    {into<&TlsSettings::protocols>,
     {.name = "ssl.enabled.protocols",
      .type = SettingType::list,
      .fallback = "TLSv1.2,TLSv1.3",
      .meaning = "The versions of TLS to allow. Those before 1.2 never are."}},
    {into_host_name_check,
     {.name = "ssl.endpoint.identification.algorithm",
      .fallback = "https",
      .meaning = "Empty, or none, accepts a server's certificate whichever host it names."}},
    {into<&TlsSettings::key_file>,
     {.name = "ssl.key.location",
      .meaning = "A PEM file with the private key of ssl.certificate.location."}},
    {into<&TlsSettings::key_password>,
     {.name = "ssl.key.password",
      .type = SettingType::password,
      .meaning = "The password of a private key in PEM."}},
    {into<&TlsSettings::certificate_pem>,
     {.name = "ssl.keystore.certificate.chain",
      .type = SettingType::password,
      .meaning = "This end's certificate chain itself, in PEM. It goes with ssl.keystore.key."}},
    {into<&TlsSettings::key_pem>,
     {.name = "ssl.keystore.key",
      .type = SettingType::password,
      .meaning = "This end's private key itself, in PEM."}},
    {into<&TlsSettings::keystore_file>,
     {.name = "ssl.keystore.location",
      .meaning = "A PEM or PKCS12 file with this end's private key and certificate chain."}},
    {into<&TlsSettings::keystore_password>,
     {.name = "ssl.keystore.password",
      .type = SettingType::password,
      .meaning = "The password of a PKCS12 key store."}},
    {nullptr,
     {.name = "ssl.keystore.type",
      .meaning = "Not needed: a store's content tells whether it is PEM or PKCS12."}},
    {into<&TlsSettings::trusted_pem>,
     {.name = "ssl.truststore.certificates",
      .type = SettingType::password,
      .meaning = "The certificates to trust themselves, in PEM."}},
    {into<&TlsSettings::truststore_file>,
     {.name = "ssl.truststore.location",
      .meaning = "A PEM or PKCS12 file with the certificates to trust. With none, the system's "
                 "authorities are trusted to name servers."}},
    {into<&TlsSettings::truststore_password>,
     {.name = "ssl.truststore.password",
      .type = SettingType::password,
      .meaning = "The password of a PKCS12 trust store."}},
    {nullptr, {.name = "ssl.truststore.type", .meaning = "Not needed, like ssl.keystore.type."}},
};

}  // namespace

std::span<const Declared<TlsSettings>> declared_tls_settings() {
  return tls_table;
}

Result<TlsSettings> read_tls_settings(const SettingValues& values) {
  const auto refuse = [](const char* why) { return Error{ErrorCode::invalid_config, why}; };
  TlsSettings tls = TRY(read_settings(tls_table, values));
  if (tls.certificate_file.empty() != tls.key_file.empty()) {
    return refuse("ssl.certificate.location and ssl.key.location go together: set both");
  }
  if (tls.certificate_pem.empty() != tls.key_pem.empty()) {
    return refuse("ssl.keystore.certificate.chain and ssl.keystore.key go together: set both");
  }
  const std::array lacking{tls.keystore_file.empty(), tls.key_file.empty(), tls.key_pem.empty()};
  if (std::ranges::count(lacking, false) > 1) {
    return refuse(
        "ssl.keystore.location, ssl.keystore.key and ssl.key.location each give a key: "
        "leave all but one empty");
  }
  if (std::ranges::count(tls.protocols, "TLSv1.2") + std::ranges::count(tls.protocols, "TLSv1.3") ==
      0) {
    return refuse("ssl.enabled.protocols allows nothing: name TLSv1.2, TLSv1.3 or both");
  }
  return tls;
}

}  // namespace reprise
