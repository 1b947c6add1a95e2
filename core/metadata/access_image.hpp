#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/metadata/access_records.hpp"

namespace reprise {

// The part of an Image that the access records build.
struct AccessImage {
  using Credentials = std::map<ScramMechanism, ScramCredential>;
  using Rates = std::map<Traffic, std::int64_t>;
  using AclsByName = std::map<std::string, std::set<Acl>, std::less<>>;

  // No inner map or set is empty.
  std::map<std::pair<ResourceKind, PatternType>, AclsByName> acls;
  std::map<std::string, Credentials, std::less<>> users;
  std::map<QuotaEntity, Rates> quotas;
  std::size_t acl_count = 0;

  void apply(const AclChanged& record);
  void apply(const CredentialChanged& record);
  void apply(const QuotaChanged& record);

  bool contains(const Acl& acl) const;
  // In order of resource.
  std::vector<Acl> find(const AclFilter& filter) const;
  // Null if there is none.
  const ScramCredential* credential(std::string_view user, ScramMechanism mechanism) const;
  // 0 if there is none.
  std::int64_t quota(const QuotaEntity& entity, Traffic traffic) const;

  bool operator==(const AccessImage&) const = default;
};

}  // namespace reprise
