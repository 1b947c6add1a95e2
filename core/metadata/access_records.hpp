// The metadata records that say who may come in, what they may do, and how fast.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/metadata/acl.hpp"

namespace reprise {

struct AclChanged {
  Acl acl;
  bool exists = true;

  void fields(auto& f) {
    f(acl);
    f(exists);
  }
  bool operator==(const AclChanged&) const = default;
};

// Numbered as on the wire.
enum class ScramMechanism : std::int8_t { sha256 = 1, sha512 = 2 };

// Enough to check a password, and not enough to log in.
struct ScramCredential {
  std::int32_t iterations = 0;
  std::string salt;
  std::string stored_key;
  std::string server_key;

  void fields(auto& f) {
    f(iterations);
    f(salt);
    f(stored_key);
    f(server_key);
  }
  bool operator==(const ScramCredential&) const = default;
};

struct CredentialChanged {
  std::string user;
  ScramMechanism mechanism = ScramMechanism::sha256;
  std::optional<ScramCredential> credential;  // None: it is deleted.

  void fields(auto& f) {
    f(user);
    f(mechanism);
    f(credential);
  }
  bool operator==(const CredentialChanged&) const = default;
};

// What a quota says of the user, or of the client id.
struct QuotaName {
  // From the most specific to the least.
  enum class Kind : std::int8_t {
    named,
    fallback,  // Each one that has no quota by name: Kafka's <default>.
    absent,    // All share it.
  };

  Kind kind = Kind::absent;
  std::string name;

  void fields(auto& f) {
    f(kind);
    f(name);
  }
  auto operator<=>(const QuotaName&) const = default;
};

struct QuotaEntity {
  QuotaName user;
  QuotaName client_id;

  void fields(auto& f) {
    f(user);
    f(client_id);
  }
  auto operator<=>(const QuotaEntity&) const = default;
};

enum class Traffic : std::int8_t { produce, fetch };

struct QuotaChanged {
  QuotaEntity entity;
  Traffic traffic = Traffic::produce;
  std::int64_t bytes_per_second = 0;  // On each broker. 0: it is removed.

  void fields(auto& f) {
    f(entity);
    f(traffic);
    f(bytes_per_second);
  }
  bool operator==(const QuotaChanged&) const = default;
};

}  // namespace reprise
