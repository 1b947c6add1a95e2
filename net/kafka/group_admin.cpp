// ListGroups, DescribeGroups and DeleteGroups.
#include <set>

#include "core/env/scope.hpp"
#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

// Names in any case. An empty list lets all through.
class GroupFilter {
 public:
  explicit GroupFilter(const std::vector<std::string>& names) {
    for (const std::string& name : names) names_.insert(lower_case(trimmed(name)));
  }
  bool passes(std::string_view name) const {
    return names_.empty() || names_.contains(lower_case(name));
  }

 private:
  std::set<std::string> names_;
};

// Each group is answered once, so that a short request cannot ask for an endless response. They are
// answered side by side, so that their writes share syncs.
template <class Answer>
std::vector<Answer> answer_each_group(const Env& env, const std::vector<std::string>& ids,
                                      auto answer) {
  std::set<std::string_view> seen;
  std::vector<const std::string*> distinct;
  for (const std::string& id : ids) {
    if (seen.insert(id).second) distinct.push_back(&id);
  }
  std::vector<Answer> answers(distinct.size());
  const auto answer_one = [&](std::size_t i) -> Result<void> {
    answers[i] = answer(*distinct[i]);
    return {};
  };
  run_concurrently(env, distinct.size(), answer_one).value();
  return answers;
}

wire::DescribeGroupsResponse::Group describe_group(const Context& context, const std::string& id) {
  if (const auto permitted = permit(context, Operation::describe, a_group(id)); !permitted) {
    return {.error = permitted.code(), .group_id = id};
  }
  Result<DescribedClassicGroup> found = context.broker.groups().describe_classic(id);
  if (found.code() == ErrorCode::group_id_not_found) {
    if (context.version < 6) return {.group_id = id, .state = "Dead"};
    return {found.code(), found.error().message, id, "Dead"};
  }
  if (!found) return {.error = found.code(), .group_id = id};

  ClassicRoster& roster = found->roster;
  wire::DescribeGroupsResponse::Group group{
      .group_id = id,
      .state = std::string{found->state},
      .protocol_type = roster.protocol_type,
      .protocol_name = found->is_stable ? roster.protocol.value_or("") : ""};
  group.members.reserve(roster.members.size());
  for (ClassicMember& member : roster.members) {
    const Bytes* metadata = found->is_stable ? member.metadata(group.protocol_name) : nullptr;
    group.members.push_back({.member_id = std::move(member.id),
                             .instance_id = std::move(member.instance_id),
                             .client_id = std::move(member.client_id),
                             .client_host = std::move(member.client_host),
                             .metadata = metadata != nullptr ? *metadata : Bytes{},
                             .assignment = member.assignment});
  }
  return group;
}

}  // namespace

wire::ListGroupsResponse handle(const Context& context, const wire::ListGroupsRequest& request) {
  Result<std::vector<ListedGroup>> groups = context.broker.groups().list();
  if (!groups) return {.error = groups.code()};

  const GroupFilter states{request.states};
  const GroupFilter types{request.types};
  const bool sees_all = may(context, Operation::describe, the_cluster);
  wire::ListGroupsResponse response;
  for (auto& [id, kind, protocol_type, state] : *groups) {
    const std::string_view type = kind == GroupKind::classic ? "classic" : "consumer";
    if (!states.passes(state) || !types.passes(type)) continue;
    if (!sees_all && !may(context, Operation::describe, a_group(id))) continue;
    response.groups.push_back(
        {std::move(id), std::move(protocol_type), std::string{state}, std::string{type}});
  }
  return response;
}

wire::DescribeGroupsResponse handle(const Context& context,
                                    const wire::DescribeGroupsRequest& request) {
  using Answer = wire::DescribeGroupsResponse::Group;
  const auto describe = [&](const std::string& id) {
    Answer group = describe_group(context, id);
    if (request.include_authorized_operations && group.error == ErrorCode::none) {
      group.authorized_operations = permitted_operations(context, a_group(id));
    }
    return group;
  };
  return {.groups = answer_each_group<Answer>(context.env, request.groups, describe)};
}

wire::DeleteGroupsResponse handle(const Context& context,
                                  const wire::DeleteGroupsRequest& request) {
  using Answer = wire::DeleteGroupsResponse::Group;
  const auto remove = [&](const std::string& id) {
    const Result<void> permitted = permit(context, Operation::remove, a_group(id));
    return Answer{id, permitted ? context.broker.groups().remove(id).code() : permitted.code()};
  };
  return {.groups = answer_each_group<Answer>(context.env, request.groups, remove)};
}

}  // namespace reprise::kafka
