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
                                               const std::vector<ResetTopic>& named,
                                               const Committed& committed) {
  std::vector<TopicView> topics;
  for (const auto& [name, partitions] : named) {
    TopicView whole = TRY(find_topic(cluster, name));
    topics.push_back(TRY(narrow(std::move(whole), partitions)));
  }
  if (!named.empty()) return topics;

  for (TopicView& topic : TRY(list_topics(cluster))) {
    std::erase_if(topic.partitions, [&](const PartitionView& one) {
      return !committed.contains({topic.name, one.index});
    });
    if (!topic.partitions.empty()) topics.push_back(std::move(topic));
  }
  return topics;
}

struct Landmarks {
  Offset start;
  Offset end;
  Offset committed;
  Offset at_time;
};

// Unknown if there is nothing to shift from.
Offset reset_offset(ResetTarget target, const Landmarks& log) {
  const auto within_log = [&](Offset offset) {
    return std::max(log.start, std::min(offset, log.end));
  };
  switch (target.kind) {
    case ResetTo::earliest:
      return log.start;
    case ResetTo::latest:
      return log.end;
    case ResetTo::offset:
      return within_log(Offset{target.value});
    case ResetTo::time:
      return log.at_time.known() ? within_log(log.at_time) : log.end;
    case ResetTo::shift:
      if (!log.committed.known()) return {};
      return within_log(log.committed + std::min(target.value, log.end - log.committed));
  }
  return {};
}

}  // namespace

Result<ResetPlan> plan_reset(Cluster& cluster, const std::string& group,
                             const std::vector<ResetTopic>& topics, ResetTarget target) {
  const bool by_time = target.kind == ResetTo::time;
  if (by_time && target.value < 0) {
    return Error{ErrorCode::invalid_request, "a time cannot be before 1970"};
  }
  Committed committed = TRY(offsets_of_idle_group(cluster, group, topics.empty()));
  const std::vector<TopicView> views = TRY(topics_to_reset(cluster, topics, committed));
  if (views.empty()) {
    return fail(ErrorCode::invalid_request, "group {} has no offsets; name a topic", quote(group));
  }
  const ListedOffsets starts = list_offsets(cluster, views, wire::ListOffsetsRequest::earliest);
  const ListedOffsets ends = list_offsets(cluster, views, wire::ListOffsetsRequest::latest);
  const ListedOffsets timed =
      by_time ? list_offsets(cluster, views, Timestamp{target.value}) : ListedOffsets{};

  ResetPlan plan{group};
  for (const auto& [partition, start] : starts) {
    Landmarks log{.committed = committed[partition]};
    log.start = TRY(start);
    log.end = TRY(ends.at(partition));
    if (by_time) log.at_time = TRY(timed.at(partition));
    const Offset to = reset_offset(target, log);
    if (!to.known()) {
      return fail(ErrorCode::invalid_request, "group {} has no offset in {} to shift from",
                  quote(group), quote(to_string(partition)));
    }
    plan.changes.push_back({partition, log.committed, to});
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
