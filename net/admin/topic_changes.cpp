#include "net/admin/topic_changes.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "net/admin/by_topic.hpp"
#include "net/wire/create_partitions.hpp"
#include "net/wire/delete_records.hpp"
#include "net/wire/delete_topics.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::admin {

Result<void> create_topic(Cluster& cluster, const wire::CreateTopicsRequest::Topic& topic) {
  const wire::CreateTopicsRequest request{{topic}, cluster.timeout_ms()};
  return client::check_all(TRY(cluster.ask_any(request)));
}

Result<void> grow_topic(Cluster& cluster, const std::string& name, std::int32_t count) {
  const wire::CreatePartitionsRequest request{{{name, count}}, cluster.timeout_ms()};
  return client::check_all(TRY(cluster.ask_any(request)));
}

Result<void> delete_topic(Cluster& cluster, const TopicView& topic) {
  const auto name = topic.id.known() ? std::nullopt : std::optional{topic.name};
  const wire::DeleteTopicsRequest request{{{name, topic.id}}, {topic.name}, cluster.timeout_ms()};
  const Result<void> deleted = client::check_all(TRY(cluster.ask_any(request)));
  return deleted.code() == ErrorCode::unknown_topic_id ? Result<void>{} : deleted;
}

Result<void> check_is_served(Cluster& cluster, const std::string& name, std::int64_t partitions) {
  const Result<TopicView> topic = find_topic(cluster, name);
  if (topic.code() == ErrorCode::unknown_topic_or_partition ||
      (topic && std::ssize(topic->partitions) < partitions)) {
    return Error{ErrorCode::leader_not_available, "a broker has yet to hear of it"};
  }
  if (!topic) return topic.error();
  for (const auto& [partition, end] :
       list_offsets(cluster, {&*topic, 1}, wire::ListOffsetsRequest::latest)) {
    if (!end) return end.error();
  }
  return {};
}

Result<std::vector<OffsetChange>> plan_trim(Cluster& cluster, const TopicChoice& topic,
                                            ResetTarget before) {
  const std::vector<TopicView> views = TRY(find_topics(cluster, {topic}));
  std::vector<OffsetChange> plan;
  for (const auto& [partition, found] : TRY(locate(cluster, views, before))) {
    // A mistyped offset must not empty the partition.
    if (before.kind == ResetTo::offset && before.value > found.end.value) {
      return fail(ErrorCode::offset_out_of_range,
                  "{} ends at offset {}; name only the partitions that are meant, or trim before "
                  "latest",
                  quote(to_string(partition)), found.end);
    }
    plan.push_back({partition, found.start, found.place});
  }
  return plan;
}

Result<void> apply_trim(Cluster& cluster, const std::vector<OffsetChange>& plan) {
  if (plan.empty()) return {};
  const TopicView topic = TRY(find_topic(cluster, plan.front().partition.topic));
  std::map<NodeId, wire::DeleteRecordsRequest> requests;
  for (const auto& [partition, from, to] : plan) {
    const auto view =
        std::ranges::find(topic.partitions, partition.partition, &PartitionView::index);
    const NodeId leader = view == topic.partitions.end() ? NodeId{} : view->leader;
    partitions_of(requests[leader].topics, topic.name).push_back({partition.partition, to});
  }
  for (auto& [leader, request] : requests) {
    request.timeout_ms = cluster.timeout_ms();
    const Result<void> trimmed = client::check_all(TRY(cluster.ask(leader, request)));
    if (trimmed.code() == ErrorCode::policy_violation) {
      return fail(trimmed.code(), "topic {} cannot be trimmed: its cleanup.policy lacks delete",
                  quote(topic.name));
    }
    TRY(trimmed);
  }
  return {};
}

}  // namespace reprise::admin
