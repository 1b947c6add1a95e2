#include "net/admin/offset_reset.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "net/admin/by_topic.hpp"
#include "net/admin/groups.hpp"
#include "net/admin/topics.hpp"
#include "net/wire/list_offsets.hpp"
#include "net/wire/offset_commit.hpp"

namespace reprise::admin {
namespace {

using Committed = std::map<TopicPartition, Offset>;

Error group_is_active(const std::string& group) {
  return fail(ErrorCode::non_empty_group,
              "group {} has members, which would commit over a reset; stop them first",
              quote(group));
}

Result<Committed> offsets_of_idle_group(Cluster& cluster, const std::string& id, bool must_exist) {
  const Result<GroupView> group = describe_group(cluster, id);
  if (group.code() == ErrorCode::group_id_not_found && !must_exist) return Committed{};
  if (!group) return group.error();
  if (!group->members.empty()) return group_is_active(id);
  Committed committed;
  for (const GroupPosition& one : group->positions) committed[one.partition] = one.committed;
  return committed;
}

Result<std::vector<TopicView>> topics_to_reset(Cluster& cluster,
                                               const std::vector<TopicChoice>& named,
                                               const Committed& committed) {
  if (!named.empty()) return find_topics(cluster, named);
  std::vector<TopicView> topics;
  for (TopicView& topic : TRY(list_topics(cluster))) {
    std::erase_if(topic.partitions, [&](const PartitionView& one) {
      return !committed.contains({topic.name, one.index});
    });
    if (!topic.partitions.empty()) topics.push_back(std::move(topic));
  }
  return topics;
}

Offset within(const Location& log, Offset offset) {
  return std::max(log.start, std::min(offset, log.end));
}

}  // namespace

Result<std::map<TopicPartition, Location>> locate(Cluster& cluster,
                                                  std::span<const TopicView> topics,
                                                  ResetTarget target, wire::Isolation isolation) {
  const bool by_time = target.kind == ResetTo::time;
  if (by_time && target.value < 0) {
    return Error{ErrorCode::invalid_request, "a time cannot be before 1970"};
  }
  const auto list = [&](Timestamp time) { return list_offsets(cluster, topics, time, isolation); };
  const ListedOffsets starts = list(wire::ListOffsetsRequest::earliest);
  const ListedOffsets ends = list(wire::ListOffsetsRequest::latest);
  const ListedOffsets timed = by_time ? list(Timestamp{target.value}) : ListedOffsets{};

  std::map<TopicPartition, Location> locations;
  for (const auto& [partition, start] : starts) {
    Location& log = locations[partition];
    log.start = TRY(start);
    log.end = TRY(ends.at(partition));
    if (target.kind == ResetTo::earliest) log.place = log.start;
    if (target.kind == ResetTo::latest) log.place = log.end;
    if (target.kind == ResetTo::offset) log.place = within(log, Offset{target.value});
    if (by_time) {
      const Offset first = TRY(timed.at(partition));
      log.place = first.known() ? within(log, first) : log.end;
    }
  }
  return locations;
}

Result<ResetPlan> plan_reset(Cluster& cluster, const std::string& group,
                             const std::vector<TopicChoice>& topics, ResetTarget target) {
  Committed committed = TRY(offsets_of_idle_group(cluster, group, topics.empty()));
  const std::vector<TopicView> views = TRY(topics_to_reset(cluster, topics, committed));
  if (views.empty()) {
    return fail(ErrorCode::invalid_request, "group {} has no offsets; name a topic", quote(group));
  }
  ResetPlan plan{group};
  for (const auto& [partition, log] : TRY(locate(cluster, views, target))) {
    const Offset from = committed[partition];
    if (target.kind != ResetTo::shift) {
      plan.changes.push_back({partition, from, log.place});
    } else if (from.known()) {
      const std::int64_t shift = std::min(target.value, log.end - from);
      plan.changes.push_back({partition, from, within(log, from + shift)});
    } else {
      return fail(ErrorCode::invalid_request, "group {} has no offset in {} to shift from",
                  quote(group), quote(to_string(partition)));
    }
  }
  return plan;
}

// The coordinator takes an outsider's commit only while the group is empty.
Result<void> apply_reset(Cluster& cluster, const ResetPlan& plan) {
  wire::OffsetCommitRequest request{.group_id = plan.group};
  for (const OffsetChange& change : plan.changes) {
    partitions_of(request.topics, change.partition.topic)
        .push_back({.index = change.partition.partition, .offset = change.to, .metadata = ""});
  }
  constexpr Version newest_by_name = wire::OffsetCommitRequest::Topic::first_with_ids - 1;
  const NodeId coordinator = TRY(find_coordinator(cluster, plan.group));
  const auto response = TRY(cluster.ask(coordinator, request, newest_by_name));
  const ErrorCode code = client::check_all(response).code();
  if (code == ErrorCode::none) return {};
  if (code == ErrorCode::unknown_member_id || code == ErrorCode::rebalance_in_progress ||
      code == ErrorCode::illegal_generation) {
    return group_is_active(plan.group);
  }
  return fail(code, "cannot commit for group {}: {}", quote(plan.group), name_of(code));
}

}  // namespace reprise::admin
