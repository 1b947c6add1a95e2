// DescribeAcls, CreateAcls and DeleteAcls.
#include <algorithm>

#include "core/controller/decide.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using DescribedAcls = std::vector<wire::DescribeAclsResponse::Resource>;

Result<void> permit_acl_request(const Context& context, Operation operation) {
  if (context.broker.settings().access.is_enforced) return permit(context, operation, the_cluster);
  return Error{ErrorCode::security_disabled, "ACLs are off: set authorizer.class.name"};
}

Result<DescribedAcls> describe_acls(const Context& context, const AclFilter& filter) {
  TRY(permit_acl_request(context, Operation::describe));
  TRY(check_acl_filter(filter));
  AdminRequest::try_to_catch_up(context);
  DescribedAcls resources;
  for (Acl& acl : context.broker.image().access().find(filter)) {
    const bool is_same = !resources.empty() && resources.back().type == acl.type &&
                         resources.back().pattern == acl.pattern &&
                         resources.back().name == acl.name;
    if (!is_same) resources.push_back({acl.type, std::move(acl.name), acl.pattern});
    resources.back().entries.push_back(
        {std::move(acl.principal), std::move(acl.host), acl.operation, acl.permission});
  }
  return resources;
}

// The sound ones take effect together, so that an ACL which allows is never seen without the one
// that makes its exception.
Result<void> create_sound_acls(const Context& context, const std::vector<Acl>& acls) {
  if (acls.size() > most_acls_at_once) {
    return fail(ErrorCode::invalid_request, "one request may add {} ACLs", most_acls_at_once);
  }
  CreateAcls change{acls};
  std::erase_if(change.acls, [](const Acl& acl) { return !check_acl(acl); });
  if (!change.acls.empty()) TRY(AdminRequest{context}.ask(std::move(change)));
  return {};
}

// A repeated request is granted without its records, so what went is read off the image.
Result<std::vector<Acl>> delete_acls(const Context& context, const AdminRequest& admin,
                                     const AclFilter& filter) {
  TRY(check_acl_filter(filter));
  TRY(admin.catch_up());
  std::vector<Acl> before = context.broker.image().access().find(filter);
  const Decision decision = TRY(admin.ask(DeleteAcls{filter}));
  if (decision.empty()) return before;
  std::vector<Acl> deleted;
  for (const MetadataRecord& record : decision) {
    if (const auto* changed = std::get_if<AclChanged>(&record)) deleted.push_back(changed->acl);
  }
  return deleted;
}

}  // namespace

wire::DescribeAclsResponse handle(const Context& context,
                                  const wire::DescribeAclsRequest& request) {
  Result<DescribedAcls> described = describe_acls(context, request.filter);
  wire::DescribeAclsResponse response;
  report(response, described);
  if (described) response.resources = std::move(*described);
  return response;
}

wire::CreateAclsResponse handle(const Context& context, const wire::CreateAclsRequest& request) {
  const Result<void> permitted = permit_acl_request(context, Operation::alter);
  const Result<void> created = permitted ? create_sound_acls(context, request.acls) : permitted;
  wire::CreateAclsResponse response;
  for (const Acl& acl : request.acls) {
    const Result<void> sound = permitted ? check_acl(acl) : permitted;
    report(response.outcomes.emplace_back(), sound ? created : sound);
  }
  return response;
}

wire::DeleteAclsResponse handle(const Context& context, const wire::DeleteAclsRequest& request) {
  const Result<void> permitted = permit_acl_request(context, Operation::alter);
  const AdminRequest admin{context};
  wire::DeleteAclsResponse response;
  for (const AclFilter& filter : request.filters) {
    Result<std::vector<Acl>> deleted =
        permitted ? delete_acls(context, admin, filter) : permitted.error();
    wire::DeleteAclsResponse::Outcome& outcome = response.outcomes.emplace_back();
    report(outcome, deleted);
    if (!deleted) continue;
    for (Acl& acl : *deleted) outcome.deleted.push_back({.acl = std::move(acl)});
  }
  return response;
}

}  // namespace reprise::kafka
