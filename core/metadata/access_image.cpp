#include "core/metadata/access_image.hpp"

namespace reprise {

void AccessImage::apply(const AclChanged& record) {
  const Acl& acl = record.acl;
  AclsByName& of_kind = acls[{acl.type, acl.pattern}];
  std::set<Acl>& of_name = of_kind[acl.name];
  if (!record.exists) {
    acl_count -= of_name.erase(acl);
  } else if (of_name.insert(acl).second) {
    ++acl_count;
  }
  if (of_name.empty()) of_kind.erase(acl.name);
  if (of_kind.empty()) acls.erase({acl.type, acl.pattern});
}

void AccessImage::apply(const CredentialChanged& record) {
  Credentials& credentials = users[record.user];
  if (record.credential) {
    credentials[record.mechanism] = *record.credential;
  } else {
    credentials.erase(record.mechanism);
  }
  if (credentials.empty()) users.erase(record.user);
}

void AccessImage::apply(const QuotaChanged& record) {
  Rates& rates = quotas[record.entity];
  if (record.bytes_per_second > 0) {
    rates[record.traffic] = record.bytes_per_second;
  } else {
    rates.erase(record.traffic);
  }
  if (rates.empty()) quotas.erase(record.entity);
}

bool AccessImage::contains(const Acl& acl) const {
  const auto of_kind = acls.find({acl.type, acl.pattern});
  if (of_kind == acls.end()) return false;
  const auto of_name = of_kind->second.find(acl.name);
  return of_name != of_kind->second.end() && of_name->second.contains(acl);
}

std::vector<Acl> AccessImage::find(const AclFilter& filter) const {
  std::vector<Acl> found;
  for (const auto& [kind, of_kind] : acls) {
    for (const auto& [name, of_name] : of_kind) {
      for (const Acl& acl : of_name) {
        if (matches(filter, acl)) found.push_back(acl);
      }
    }
  }
  return found;
}

const ScramCredential* AccessImage::credential(std::string_view user,
                                               ScramMechanism mechanism) const {
  const auto of_user = users.find(user);
  if (of_user == users.end()) return nullptr;
  const auto found = of_user->second.find(mechanism);
  return found == of_user->second.end() ? nullptr : &found->second;
}

std::int64_t AccessImage::quota(const QuotaEntity& entity, Traffic traffic) const {
  const auto rates = quotas.find(entity);
  if (rates == quotas.end()) return 0;
  const auto found = rates->second.find(traffic);
  return found == rates->second.end() ? 0 : found->second;
}

}  // namespace reprise
