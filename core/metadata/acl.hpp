// Kafka's access control lists. The enums are numbered as on the wire. Only a filter may say `any`
// or `match`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace reprise {

enum class ResourceKind : std::int8_t {
  any = 1,
  topic,
  group,
  cluster,
  transactional_id,
  delegation_token,
  user,
};

enum class PatternType : std::int8_t { any = 1, match, literal, prefixed };

enum class Operation : std::int8_t {
  any = 1,
  all,
  read,
  write,
  create,
  remove,  // DELETE
  alter,
  describe,
  cluster_action,
  describe_configs,
  alter_configs,
  idempotent_write,
  create_tokens,
  describe_tokens,
  two_phase_commit,
};

enum class Permission : std::int8_t { any = 1, deny, allow };

inline constexpr std::string_view cluster_resource_name = "kafka-cluster";
// As a literal name or a host, it stands for all.
inline constexpr std::string_view acl_wildcard = "*";
inline constexpr std::string_view every_user = "User:*";
inline constexpr std::string_view anonymous_user = "User:ANONYMOUS";

struct Acl {
  ResourceKind type = ResourceKind::topic;
  std::string name;
  PatternType pattern = PatternType::literal;
  std::string principal;  // "User:alice"
  std::string host{acl_wildcard};
  Operation operation = Operation::all;
  Permission permission = Permission::allow;

  void fields(auto& f) {
    f(type);
    f(name);
    f(pattern);
    f(principal);
    f(host);
    f(operation);
    f(permission);
  }
  auto operator<=>(const Acl&) const = default;
};

// What is left out matches all.
struct AclFilter {
  ResourceKind type = ResourceKind::any;
  std::optional<std::string> name;
  PatternType pattern = PatternType::any;  // `match`: every pattern that covers the name.
  std::optional<std::string> principal;
  std::optional<std::string> host;
  Operation operation = Operation::any;
  Permission permission = Permission::any;

  void fields(auto& f) {
    f(type);
    f(name);
    f(pattern);
    f(principal);
    f(host);
    f(operation);
    f(permission);
  }
};

// Both fail with invalid_request.
Result<void> check_acl(const Acl& acl);
Result<void> check_acl_filter(const AclFilter& filter);

bool matches(const AclFilter& filter, const Acl& acl);

// As Kafka spells them: "TRANSACTIONAL_ID", "PREFIXED", "DESCRIBE_CONFIGS", "DENY". Or "UNKNOWN".
std::string_view name_of(ResourceKind type);
std::string_view name_of(PatternType pattern);
std::string_view name_of(Operation operation);
std::string_view name_of(Permission permission);

}  // namespace reprise
