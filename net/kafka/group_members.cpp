// JoinGroup, SyncGroup, Heartbeat and LeaveGroup.
#include <set>

#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

// The metadata is copied, because the group keeps it long after the request.
std::vector<GroupProtocol> distinct_protocols(const wire::JoinGroupRequest& request) {
  std::vector<GroupProtocol> protocols;
  std::set<std::string_view> names;
  for (const auto& [name, metadata] : request.protocols) {
    if (names.insert(name).second) protocols.push_back({name, Bytes::copy_of(metadata.view())});
  }
  return protocols;
}

Join to_join(const Context& context, const wire::JoinGroupRequest& request) {
  const std::chrono::milliseconds session{request.session_timeout_ms};
  const std::chrono::milliseconds rebalance{request.rebalance_timeout_ms};
  return {.member = {.id = request.member_id,
                     .instance_id = request.instance_id,
                     .client_id = std::string{context.client_id},
                     .client_host = fmt::format("/{}", context.client_host),
                     .session_timeout = session,
                     .rebalance_timeout = rebalance.count() < 0 ? session : rebalance,
                     .protocols = distinct_protocols(request)},
          .protocol_type = request.protocol_type,
          .can_be_told_its_id = context.version >= 4,
          .can_skip_assignment = context.version >= 9};
}

bool may_take_part(const Context& context, const std::string& group) {
  return permit(context, Operation::read, a_group(group)).ok();
}

}  // namespace

wire::JoinGroupResponse handle(const Context& context, const wire::JoinGroupRequest& request) {
  if (!may_take_part(context, request.group_id)) {
    return {.error = ErrorCode::group_authorization_failed, .member_id = request.member_id};
  }
  Result<Joined> joined = context.broker.groups().join(request.group_id, to_join(context, request));
  if (!joined) return {.error = joined.code(), .member_id = request.member_id};

  wire::JoinGroupResponse response{.error = joined->error,
                                   .generation = joined->generation,
                                   .protocol_type = joined->protocol_type,
                                   .protocol_name = joined->protocol,
                                   .leader = joined->leader,
                                   .skip_assignment = joined->skips_assignment,
                                   .member_id = joined->member_id};
  response.members.reserve(joined->members.size());
  for (auto& [id, instance_id, metadata] : joined->members) {
    response.members.push_back({std::move(id), std::move(instance_id), std::move(metadata)});
  }
  return response;
}

wire::SyncGroupResponse handle(const Context& context, const wire::SyncGroupRequest& request) {
  if (!may_take_part(context, request.group_id)) {
    return {.error = ErrorCode::group_authorization_failed};
  }
  if (context.version >= 5 && (!request.protocol_type || !request.protocol_name)) {
    return {.error = ErrorCode::inconsistent_group_protocol};
  }
  Sync sync{.claim = {request.member_id, request.instance_id, request.generation},
            .protocol_type = request.protocol_type,
            .protocol = request.protocol_name};
  sync.assignments.reserve(request.assignments.size());
  for (const auto& [id, assignment] : request.assignments) {
    sync.assignments.push_back({id, assignment});
  }
  const Result<Synced> synced = context.broker.groups().sync(request.group_id, sync);
  if (!synced) return {.error = synced.code()};
  return {.protocol_type = synced->protocol_type,
          .protocol_name = synced->protocol,
          .assignment = synced->assignment};
}

wire::HeartbeatResponse handle(const Context& context, const wire::HeartbeatRequest& request) {
  if (!may_take_part(context, request.group_id)) {
    return {.error = ErrorCode::group_authorization_failed};
  }
  const MemberClaim claim{request.member_id, request.instance_id, request.generation};
  const ErrorCode error = context.broker.groups().heartbeat(request.group_id, claim).code();
  // No session runs during a load, and clients take that error from a heartbeat for a fatal one.
  return {.error = error == ErrorCode::coordinator_load_in_progress ? ErrorCode::none : error};
}

wire::LeaveGroupResponse handle(const Context& context, const wire::LeaveGroupRequest& request) {
  if (!may_take_part(context, request.group_id)) {
    return {.error = ErrorCode::group_authorization_failed};
  }
  const bool is_about_one = context.version < 3;
  std::vector<MemberClaim> leavers;
  leavers.reserve(request.members.size());
  for (const auto& member : request.members) {
    leavers.push_back({member.member_id, member.instance_id});
  }
  if (is_about_one) leavers.push_back({request.member_id});

  const Result<std::vector<ErrorCode>> outcomes =
      context.broker.groups().leave(request.group_id, leavers);
  if (!outcomes) return {.error = outcomes.code()};
  if (is_about_one) return {.error = outcomes->front()};

  wire::LeaveGroupResponse response;
  response.members.reserve(leavers.size());
  for (std::size_t i = 0; i < leavers.size(); ++i) {
    response.members.push_back({leavers[i].member_id, leavers[i].instance_id, outcomes->at(i)});
  }
  return response;
}

}  // namespace reprise::kafka
