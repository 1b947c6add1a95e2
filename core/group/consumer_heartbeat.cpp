#include "core/group/consumer_heartbeat.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/group/classic_group.hpp"
#include "core/group/consumer_group.hpp"

namespace reprise {
namespace {

// It is repeated for each partition that the member owns.
constexpr std::size_t longest_member_id = 2048;

Error invalid_heartbeat(std::string why) {
  return {ErrorCode::invalid_request, std::move(why)};
}

bool is_blank_name(const std::optional<std::string>& name) {
  return name && trimmed(*name).empty();
}

Result<void> check_first_heartbeat(const ConsumerHeartbeat& heartbeat) {
  if (!heartbeat.rebalance_timeout_ms) {
    return invalid_heartbeat("a member that joins must give its rebalance timeout");
  }
  if (!heartbeat.owned || !heartbeat.owned->empty()) {
    return invalid_heartbeat("a member that joins must list its partitions, and own none");
  }
  if (!heartbeat.topics && !heartbeat.pattern) {
    return invalid_heartbeat("a member that joins must give a list of topics or a pattern");
  }
  return {};
}

// Nothing is kept of the attempt unless the member gets in.
Result<ConsumerAnswer> found_consumer_group(const GroupHost& host, const Group* old,
                                            const ConsumerHeartbeat& heartbeat, GroupStep& step) {
  GroupStep attempt{.now = step.now, .wall = step.wall};
  auto group = std::make_unique<ConsumerGroup>(host, heartbeat.group_id);
  if (old != nullptr) {
    old->write_tombstones(attempt);
    if (!old->is_empty()) TRY(group->take_over(static_cast<const ClassicGroup&>(*old), attempt));
  }
  ConsumerAnswer answer = TRY(group->answer(heartbeat, attempt));
  if (old != nullptr && !old->is_empty()) {
    host.probes.reached("a classic group goes over to the consumer protocol");
    host.log.info("group {} goes over to the consumer protocol", quote(heartbeat.group_id));
  }
  std::ranges::move(attempt.records, std::back_inserter(step.records));
  step.successor = std::move(group);
  return answer;
}

}  // namespace

Result<void> check_consumer_protocol(const GroupSettings& settings) {
  if (settings.serves_consumer_protocol()) return {};
  return Error{ErrorCode::unsupported_version,
               "group.coordinator.rebalance.protocols does not list consumer"};
}

Result<void> check_heartbeat(const ConsumerHeartbeat& heartbeat, const GroupSettings& settings) {
  const bool needs_id = heartbeat.epoch > 0 || heartbeat.epoch == ConsumerHeartbeat::leaving;
  if (needs_id && is_blank_name(heartbeat.member_id)) {
    return invalid_heartbeat("the member id is empty");
  }
  if (heartbeat.member_id.size() > longest_member_id) {
    return fail(ErrorCode::invalid_request, "a member id has at most {} bytes", longest_member_id);
  }
  if (is_blank_name(heartbeat.group_id)) return invalid_heartbeat("the group id is empty");
  if (is_blank_name(heartbeat.instance_id)) return invalid_heartbeat("the instance id is empty");
  if (is_blank_name(heartbeat.rack)) return invalid_heartbeat("the rack is empty");

  if (heartbeat.epoch == ConsumerHeartbeat::joining) TRY(check_first_heartbeat(heartbeat));
  if (heartbeat.epoch == ConsumerHeartbeat::away && !heartbeat.instance_id) {
    return invalid_heartbeat("only a member with an instance id can leave for a while");
  }
  if (heartbeat.epoch < ConsumerHeartbeat::away) {
    return fail(ErrorCode::invalid_request, "there is no member epoch {}", heartbeat.epoch);
  }

  const std::vector<std::string>& assignors = settings.consumer_assignors;
  if (heartbeat.assignor && std::ranges::count(assignors, *heartbeat.assignor) == 0) {
    return fail(ErrorCode::unsupported_assignor, "there is no assignor {}: this broker has {}",
                quote(*heartbeat.assignor), fmt::join(assignors, ", "));
  }
  return {};
}

Result<ConsumerAnswer> answer_heartbeat(const GroupHost& host, Group* group,
                                        const ConsumerHeartbeat& heartbeat, GroupStep& step) {
  if (group != nullptr && group->kind() == GroupKind::consumer) {
    return static_cast<ConsumerGroup&>(*group).answer(heartbeat, step);
  }
  if (heartbeat.epoch != ConsumerHeartbeat::joining) {
    return no_such_consumer_group(heartbeat.group_id, group);
  }
  return found_consumer_group(host, group, heartbeat, step);
}

}  // namespace reprise
