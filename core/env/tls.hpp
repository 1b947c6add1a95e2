// TLS lies under the Network interface: what it makes is an ordinary Listener or Connection.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace reprise {

struct Address;
class Connection;
class Listener;

enum class ClientAuth { none, requested, required };

// What one end shows and whom it trusts. Empty is not set. A file is PEM or PKCS12.
struct TlsSettings {
  std::string keystore_file;
  std::string keystore_password;
  std::string certificate_file;
  std::string key_file;
  std::string certificate_pem;
  std::string key_pem;
  std::string key_password;
  // With neither of the next two, the system's authorities are trusted.
  std::string truststore_file;
  std::string trusted_pem;
  std::string truststore_password;
  std::vector<std::string> protocols;
  std::vector<std::string> cipher_suites;
  bool verifies_host_name = true;

  bool has_key() const { return !keystore_file.empty() || !key_file.empty() || !key_pem.empty(); }
  bool has_truststore() const { return !truststore_file.empty() || !trusted_pem.empty(); }
  bool operator==(const TlsSettings&) const = default;
};

// Certificates, as their files have them at the start of each handshake. A connection shakes hands
// when it is first used, so whoever waits for it sets the deadline. If either end refuses the
// other, its operations fail with sasl_authentication_failed, Kafka's only code for that.
class Tls {
 public:
  virtual ~Tls() = default;

  virtual std::shared_ptr<Listener> serve(std::shared_ptr<Listener> plain, ClientAuth auth) = 0;
  // `server` is what the certificate must name.
  virtual std::shared_ptr<Connection> call(std::shared_ptr<Connection> plain,
                                           const Address& server) = 0;
  // Of this end's own certificate, as in RFC 2253. Empty if it has none.
  virtual std::string subject() const = 0;
};

}  // namespace reprise
