#include "net/admin/groups.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "net/admin/topics.hpp"
#include "net/client/described_members.hpp"
#include "net/client/offset_messages.hpp"
#include "net/wire/consumer_group_describe.hpp"
#include "net/wire/delete_groups.hpp"
#include "net/wire/describe_groups.hpp"
#include "net/wire/find_coordinator.hpp"
#include "net/wire/list_groups.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::admin {
namespace {

using GroupsById = std::map<std::string, GroupView>;

Error group_error(const std::string& id, ErrorCode code) {
  if (code == ErrorCode::group_id_not_found) return fail(code, "there is no group {}", quote(id));
  if (code == ErrorCode::non_empty_group) {
    return fail(code, "group {} has members; stop them first", quote(id));
  }
  return fail(code, "group {}: {}", quote(id), name_of(code));
}

GroupView group_view(const wire::ConsumerGroupDescribeResponse::Group& told) {
  GroupView group{told.id, told.state, "consumer", told.assignor};
  for (const auto& one : told.members) {
    group.members.push_back(
        {one.id, one.instance_id, one.client_id, one.client_host, client::assignment_of(one)});
  }
  return group;
}

GroupView group_view(const wire::DescribeGroupsResponse::Group& told) {
  GroupView group{told.group_id, told.state, "classic", told.protocol_name};
  for (const auto& one : told.members) {
    group.members.push_back({one.member_id, one.instance_id, one.client_id, one.client_host,
                             client::assignment_of(one, told)});
  }
  return group;
}

// Each of the two requests knows only its own type of group, and older brokers lack the first.
Result<GroupsById> fetch_members(Cluster& cluster, NodeId coordinator,
                                 std::vector<std::string> ids) {
  GroupsById groups;
  const auto newer = cluster.ask(coordinator, wire::ConsumerGroupDescribeRequest{ids});
  if (newer.code() != ErrorCode::unsupported_version) {
    for (const auto& told : TRY(newer).groups) {
      if (may_pass(told.error)) return group_error(told.id, told.error);
      if (told.error == ErrorCode::none) groups[told.id] = group_view(told);
    }
  }
  std::erase_if(ids, [&](const std::string& id) { return groups.contains(id); });
  if (ids.empty()) return groups;

  for (const auto& told : TRY(cluster.ask(coordinator, wire::DescribeGroupsRequest{ids})).groups) {
    if (may_pass(told.error)) return group_error(told.group_id, told.error);
    const bool exists = told.error == ErrorCode::none && told.state != "Dead";
    if (exists) groups[told.group_id] = group_view(told);
  }
  return groups;
}

std::vector<GroupPosition> positions_of(const GroupView& group,
                                        const wire::OffsetFetchResponse::Group& offsets) {
  std::map<TopicPartition, GroupPosition> by_partition;
  for (const auto& topic : offsets.topics) {
    for (const auto& one : topic.partitions) {
      if (one.offset.known()) by_partition[{topic.name, one.index}].committed = one.offset;
    }
  }
  for (const MemberView& member : group.members) {
    for (const TopicPartition& held : member.assignment) by_partition[held].member = member.id;
  }
  std::vector<GroupPosition> positions;
  positions.reserve(by_partition.size());
  for (const auto& [partition, position] : by_partition) {
    positions.push_back({partition, position.committed, {}, position.member});
  }
  return positions;
}

// Leaves out the groups that do not exist, or are not ours to see.
Result<GroupsById> fetch_groups(Cluster& cluster, NodeId coordinator,
                                const std::vector<std::string>& ids) {
  if (ids.empty()) return GroupsById{};
  GroupsById groups = TRY(fetch_members(cluster, coordinator, ids));
  if (groups.empty()) return groups;

  wire::OffsetFetchRequest request{.group_id = groups.begin()->first};
  for (const auto& [id, group] : groups) request.groups.push_back({.group_id = id});
  const wire::OffsetFetchResponse response =
      TRY(cluster.ask(coordinator, request, client::newest_offset_fetch_by_name));
  if (response.groups.empty()) {
    return Error{ErrorCode::unsupported_version, "groups' offsets need Kafka 3.0 or later"};
  }
  for (const auto& offsets : response.groups) {
    if (may_pass(offsets.error)) return group_error(offsets.group_id, offsets.error);
    const auto found = groups.find(offsets.group_id);
    if (found == groups.end()) continue;
    found->second.coordinator = coordinator;
    found->second.positions = positions_of(found->second, offsets);
  }
  return groups;
}

// After the offsets, so that no lag is negative for the time between the two questions.
Result<void> add_ends(Cluster& cluster, GroupsById& groups) {
  std::set<std::string> names;
  for (const auto& [id, group] : groups) {
    for (const GroupPosition& position : group.positions) names.insert(position.partition.topic);
  }
  if (names.empty()) return {};
  std::vector<TopicView> topics = TRY(list_topics(cluster));
  std::erase_if(topics, [&](const TopicView& topic) { return !names.contains(topic.name); });
  const ListedOffsets ends = list_offsets(cluster, topics, wire::ListOffsetsRequest::latest);
  for (auto& [id, group] : groups) {
    for (GroupPosition& position : group.positions) {
      const auto end = ends.find(position.partition);
      if (end != ends.end() && end->second) position.end = *end->second;
    }
  }
  return {};
}

}  // namespace

std::optional<std::int64_t> GroupPosition::lag() const {
  if (!committed.known() || !end.known()) return std::nullopt;
  return std::max<std::int64_t>(end - committed, 0);
}

std::int64_t GroupView::lag() const {
  std::int64_t sum = 0;
  for (const GroupPosition& position : positions) sum += position.lag().value_or(0);
  return sum;
}

Result<std::vector<GroupView>> describe_groups(Cluster& cluster) {
  GroupsById groups;
  const auto gather = [&](NodeId broker) -> Result<void> {
    std::vector<std::string> ids;
    for (const auto& listed : TRY(cluster.ask(broker, wire::ListGroupsRequest{})).groups) {
      ids.push_back(listed.group_id);
    }
    GroupsById fetched = TRY(fetch_groups(cluster, broker, ids));
    groups.merge(fetched);
    return {};
  };
  const std::vector<NodeId> brokers = TRY(cluster.live_brokers());
  TRY(cluster.for_each(brokers, gather));
  TRY(add_ends(cluster, groups));

  std::vector<GroupView> all;
  all.reserve(groups.size());
  for (auto& [id, group] : groups) all.push_back(std::move(group));
  return all;
}

Result<GroupView> describe_group(Cluster& cluster, const std::string& id) {
  const NodeId coordinator = TRY(find_coordinator(cluster, id));
  GroupsById groups = TRY(fetch_groups(cluster, coordinator, {id}));
  if (!groups.contains(id)) return group_error(id, ErrorCode::group_id_not_found);
  TRY(add_ends(cluster, groups));
  return std::move(groups.at(id));
}

Result<void> delete_group(Cluster& cluster, const std::string& id) {
  const NodeId coordinator = TRY(find_coordinator(cluster, id));
  const auto response = TRY(cluster.ask(coordinator, wire::DeleteGroupsRequest{{id}}));
  const Result<void> deleted = client::check_all(response);
  return deleted ? deleted : group_error(id, deleted.code());
}

Result<NodeId> find_coordinator(Cluster& cluster, const std::string& group) {
  const auto response =
      TRY(cluster.ask_any(wire::FindCoordinatorRequest{.key = group, .keys = {group}}));
  if (response.coordinators.empty()) return response.node_id;
  const auto& found = response.coordinators.front();
  if (found.error != ErrorCode::none) return group_error(group, found.error);
  return found.node_id;
}

}  // namespace reprise::admin
