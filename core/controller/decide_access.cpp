#include <set>

#include "core/base/text.hpp"
#include "core/controller/decide.hpp"

namespace reprise {
namespace {

Result<void> check_room(std::size_t count, std::size_t most, std::string_view things) {
  if (count <= most) return {};
  return fail(ErrorCode::policy_violation, "a cluster may hold {} {}", most, things);
}

}  // namespace

Result<Decision> judge(const Grounds& grounds, const CreateAcls& change) {
  const AccessImage& access = grounds.image.access();
  Decision decision;
  for (const Acl& acl : std::set<Acl>{change.acls.begin(), change.acls.end()}) {
    TRY(check_acl(acl));
    if (!access.contains(acl)) decision.emplace_back(AclChanged{acl, true});
  }
  TRY(check_room(access.acl_count + decision.size(), most_acls_in_cluster, "ACLs"));
  return decision;
}

Result<Decision> judge(const Grounds& grounds, const DeleteAcls& change) {
  TRY(check_acl_filter(change.filter));
  Decision decision;
  for (Acl& acl : grounds.image.access().find(change.filter)) {
    decision.emplace_back(AclChanged{std::move(acl), false});
  }
  if (decision.size() <= most_acls_at_once) return decision;
  return fail(ErrorCode::invalid_request, "the filter matches {} ACLs; narrow it to {} or fewer",
              decision.size(), most_acls_at_once);
}

Result<Decision> judge(const Grounds& grounds, const EditCredential& change) {
  const AccessImage& access = grounds.image.access();
  const auto& [user, mechanism, credential] = change.wanted;
  if (!credential && access.credential(user, mechanism) == nullptr) {
    return fail(ErrorCode::resource_not_found, "user {} has no such credential", quote(user));
  }
  if (!access.users.contains(user)) {
    TRY(check_room(access.users.size() + 1, most_users_in_cluster, "users"));
  }
  return Decision{change.wanted};
}

Result<Decision> judge(const Grounds& grounds, const EditQuotas& change) {
  const AccessImage& access = grounds.image.access();
  Decision decision;
  for (const QuotaChanged& wanted : change.wanted) {
    if (access.quota(wanted.entity, wanted.traffic) == wanted.bytes_per_second) continue;
    if (!access.quotas.contains(wanted.entity)) {
      TRY(check_room(access.quotas.size() + 1, most_quotas_in_cluster, "quotas"));
    }
    decision.emplace_back(wanted);
  }
  return decision;
}

}  // namespace reprise
