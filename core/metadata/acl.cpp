#include "core/metadata/acl.hpp"

#include <span>

#include "core/base/text.hpp"

namespace reprise {
namespace {

constexpr std::string_view unknown_in_acl = "UNKNOWN";
// The oldest encoding of a string has no room for more, and every ACL must be describable.
constexpr std::size_t longest_acl_text = 32767;

std::string_view name_among(std::span<const std::string_view> names, auto value) {
  const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(value) - 1;
  return index >= 0 && index < std::ssize(names) ? names[index] : unknown_in_acl;
}

// An Acl or an AclFilter.
Result<void> check_numbers(const auto& acl) {
  for (const std::string_view name :
       {name_of(acl.type), name_of(acl.pattern), name_of(acl.operation), name_of(acl.permission)}) {
    if (name != unknown_in_acl) continue;
    return fail(ErrorCode::invalid_request,
                "a resource type, pattern type, operation or permission is unknown");
  }
  return {};
}

bool covers_name(const Acl& acl, std::string_view name) {
  if (acl.pattern == PatternType::prefixed) return name.starts_with(acl.name);
  return acl.name == name || acl.name == acl_wildcard;
}

bool matches_pattern(const AclFilter& filter, const Acl& acl) {
  if (filter.pattern == PatternType::match) return !filter.name || covers_name(acl, *filter.name);
  if (filter.pattern != PatternType::any && filter.pattern != acl.pattern) return false;
  return !filter.name || *filter.name == acl.name;
}

}  // namespace

Result<void> check_acl(const Acl& acl) {
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  TRY(check_numbers(acl));
  if (acl.type == ResourceKind::any || acl.pattern < PatternType::literal ||
      acl.operation == Operation::any || acl.permission == Permission::any) {
    return fail(invalid, "ANY and MATCH are for filters, and cannot stand in an ACL");
  }
  if (acl.name.empty()) return fail(invalid, "an ACL must name its resource, or * for all");
  if (acl.type == ResourceKind::cluster && acl.name != cluster_resource_name) {
    return fail(invalid, "the cluster's name in an ACL is always {}", cluster_resource_name);
  }
  if (acl.principal.find(':') == std::string::npos) {
    return fail(invalid, "the principal {} lacks its type: write User:NAME", quote(acl.principal));
  }
  if (acl.host.empty()) return fail(invalid, "an ACL must name an IP address, or * for all");
  if (acl.name.size() + acl.principal.size() + acl.host.size() > longest_acl_text) {
    return fail(invalid, "an ACL may hold {} bytes of text", longest_acl_text);
  }
  return {};
}

Result<void> check_acl_filter(const AclFilter& filter) {
  return check_numbers(filter);
}

bool matches(const AclFilter& filter, const Acl& acl) {
  if (filter.type != ResourceKind::any && filter.type != acl.type) return false;
  if (filter.principal && *filter.principal != acl.principal) return false;
  if (filter.host && *filter.host != acl.host) return false;
  if (filter.operation != Operation::any && filter.operation != acl.operation) return false;
  if (filter.permission != Permission::any && filter.permission != acl.permission) return false;
  return matches_pattern(filter, acl);
}

std::string_view name_of(ResourceKind type) {
  constexpr std::string_view names[] = {
      "ANY", "TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID", "DELEGATION_TOKEN", "USER"};
  return name_among(names, type);
}

std::string_view name_of(PatternType pattern) {
  constexpr std::string_view names[] = {"ANY", "MATCH", "LITERAL", "PREFIXED"};
  return name_among(names, pattern);
}

std::string_view name_of(Operation operation) {
  constexpr std::string_view names[] = {"ANY",
                                        "ALL",
                                        "READ",
                                        "WRITE",
                                        "CREATE",
                                        "DELETE",
                                        "ALTER",
                                        "DESCRIBE",
                                        "CLUSTER_ACTION",
                                        "DESCRIBE_CONFIGS",
                                        "ALTER_CONFIGS",
                                        "IDEMPOTENT_WRITE",
                                        "CREATE_TOKENS",
                                        "DESCRIBE_TOKENS",
                                        "TWO_PHASE_COMMIT"};
  return name_among(names, operation);
}

std::string_view name_of(Permission permission) {
  constexpr std::string_view names[] = {"ANY", "DENY", "ALLOW"};
  return name_among(names, permission);
}

}  // namespace reprise
