// Requests about the group "billing", which reads the topic "orders".
#pragma once

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka::billing {

// One partition for all groups and one for all transactions, and no initial delay.
SettingValues quick_settings(SettingValues more = {});

// Waits until the group has a coordinator, and returns it.
int await_coordinator(TestWorld& world);

// A consumer's, with a session of ten seconds and the protocol "range".
wire::JoinGroupRequest join_request(const std::string& member_id = "",
                                    std::optional<std::string> instance_id = {});
wire::SyncGroupRequest sync_request(const wire::JoinGroupResponse& member,
                                    std::vector<wire::SyncGroupRequest::Assignment> shares = {});
wire::HeartbeatRequest heartbeat_request(const wire::JoinGroupResponse& member);
// Joins an empty group, and assigns itself "everything".
wire::JoinGroupResponse join_alone(TestWorld& world, std::optional<std::string> instance_id = {});

// These go by the topic's name, and are about partition 0.
constexpr Version by_name = 9;
wire::OffsetCommitRequest commit_request(std::int64_t offset,
                                         const wire::JoinGroupResponse& member = {});
ErrorCode commit(TestWorld& world, std::int64_t offset, const wire::JoinGroupResponse& member = {});
wire::OffsetFetchRequest offsets_request(bool requires_stable = false);
// The offset as text, or the name of the error.
std::string committed(TestWorld& world, bool requires_stable = false);

std::string state(TestWorld& world);

}  // namespace reprise::kafka::billing
