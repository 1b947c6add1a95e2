#include "tests/net/kafka/group_requests.hpp"

#include <gtest/gtest.h>

#include "core/base/encoder.hpp"

namespace reprise::kafka::billing {

SettingValues quick_settings(SettingValues more) {
  more.insert({{"offsets.topic.num.partitions", "1"},
               {"transaction.state.log.num.partitions", "1"},
               {"group.initial.rebalance.delay.ms", "0"}});
  return more;
}

int await_coordinator(TestWorld& world) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const auto found = world.call(wire::FindCoordinatorRequest{.key = "billing"}, 3);
    world.world().run_for(std::chrono::milliseconds{200});
    if (found.error == ErrorCode::none) return found.node_id.value;
  }
  ADD_FAILURE() << "the group has no coordinator";
  return -1;
}

wire::JoinGroupRequest join_request(const std::string& member_id,
                                    std::optional<std::string> instance_id) {
  Encoder subscription{{}};
  subscription(Version{0});
  subscription(std::vector<std::string>{"orders"});
  subscription(std::optional<Bytes>{});
  return {.group_id = "billing",
          .session_timeout_ms = 10'000,
          .rebalance_timeout_ms = 30'000,
          .member_id = member_id,
          .instance_id = std::move(instance_id),
          .protocol_type = "consumer",
          .protocols = {{"range", subscription.take_bytes()}}};
}

wire::SyncGroupRequest sync_request(const wire::JoinGroupResponse& member,
                                    std::vector<wire::SyncGroupRequest::Assignment> shares) {
  return {.group_id = "billing",
          .generation = member.generation,
          .member_id = member.member_id,
          .protocol_type = member.protocol_type,
          .protocol_name = member.protocol_name,
          .assignments = std::move(shares)};
}

wire::HeartbeatRequest heartbeat_request(const wire::JoinGroupResponse& member) {
  return {"billing", member.generation, member.member_id};
}

wire::JoinGroupResponse join_alone(TestWorld& world, std::optional<std::string> instance_id) {
  auto member = world.call(join_request("", std::move(instance_id)));
  if (member.error == ErrorCode::member_id_required) {
    member = world.call(join_request(member.member_id));
  }
  EXPECT_EQ(member.error, ErrorCode::none);
  const auto synced = world.call(sync_request(member, {{member.member_id, Bytes{"everything"}}}));
  EXPECT_EQ(synced.error, ErrorCode::none);
  return member;
}

wire::OffsetCommitRequest commit_request(std::int64_t offset,
                                         const wire::JoinGroupResponse& member) {
  return {.group_id = "billing",
          .generation = member.generation,
          .member_id = member.member_id,
          .topics = {{.name = "orders", .partitions = {{.offset = {offset}}}}}};
}

ErrorCode commit(TestWorld& world, std::int64_t offset, const wire::JoinGroupResponse& member) {
  return first_partition(world.call(commit_request(offset, member), by_name)).error;
}

wire::OffsetFetchRequest offsets_request(bool requires_stable) {
  const std::vector<wire::OffsetFetchRequest::Topic> topics{{.name = "orders", .partitions = {0}}};
  return {.group_id = "billing",
          .topics = topics,
          .groups = {{.group_id = "billing", .topics = topics}},
          .require_stable = requires_stable};
}

std::string committed(TestWorld& world, bool requires_stable) {
  const auto group = world.call(offsets_request(requires_stable), by_name).groups.at(0);
  const ErrorCode error = group.topics.empty() ? group.error : first_partition(group).error;
  if (error != ErrorCode::none) return std::string{name_of(error)};
  return std::to_string(first_partition(group).offset.value);
}

std::string state(TestWorld& world) {
  return world.call(wire::DescribeGroupsRequest{{"billing"}}).groups.at(0).state;
}

}  // namespace reprise::kafka::billing
