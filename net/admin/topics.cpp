#include "net/admin/topics.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/env/scope.hpp"
#include "net/admin/by_topic.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::admin {
namespace {

TopicView topic_view(const wire::MetadataResponse::Topic& told) {
  TopicView topic{told.name.value_or(""), told.id, told.is_internal};
  for (const auto& one : told.partitions) {
    topic.partitions.push_back({one.index, one.leader, one.leader_epoch, one.replicas, one.isr});
  }
  std::ranges::sort(topic.partitions, {}, &PartitionView::index);
  return topic;
}

Error no_offset(const TopicPartition& partition, ErrorCode code) {
  return fail(code, "no offset for {}: {}", quote(to_string(partition)), name_of(code));
}

void ask_for_offsets(Cluster& cluster, NodeId leader, const wire::ListOffsetsRequest& request,
                     ListedOffsets& listed) {
  const Result<wire::ListOffsetsResponse> response = cluster.ask(leader, request);
  if (!response) {
    for (const auto& [name, partitions] : request.topics) {
      for (const auto& asked : partitions) listed.at({name, asked.index}) = response.error();
    }
    return;
  }
  for (const auto& [name, partitions] : response->topics) {
    for (const auto& answer : partitions) {
      const auto place = listed.find({name, answer.index});
      if (place == listed.end()) continue;
      // The metadata has this partition, so a leader that denies it has yet to hear of it.
      const bool is_behind = answer.error == ErrorCode::unknown_topic_or_partition;
      const ErrorCode code = is_behind ? ErrorCode::not_leader_or_follower : answer.error;
      place->second =
          code == ErrorCode::none ? Result<Offset>{answer.offset} : no_offset(place->first, code);
    }
  }
}

void add_offsets(Cluster& cluster, std::span<TopicView> topics) {
  const ListedOffsets starts = list_offsets(cluster, topics, wire::ListOffsetsRequest::earliest);
  const ListedOffsets ends = list_offsets(cluster, topics, wire::ListOffsetsRequest::latest);
  for (TopicView& topic : topics) {
    for (PartitionView& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.index};
      if (const Result<Offset>& start = starts.at(name)) partition.start = *start;
      if (const Result<Offset>& end = ends.at(name)) partition.end = *end;
    }
  }
}

}  // namespace

std::int64_t TopicView::offsets() const {
  std::int64_t sum = 0;
  for (const PartitionView& one : partitions) {
    if (one.start.known() && one.end > one.start) sum += one.end - one.start;
  }
  return sum;
}

Result<std::vector<TopicView>> list_topics(Cluster& cluster) {
  const wire::MetadataResponse response = TRY(cluster.metadata(std::nullopt));
  std::vector<TopicView> topics;
  for (const auto& told : response.topics) {
    if (told.error == ErrorCode::none) topics.push_back(topic_view(told));
  }
  std::ranges::sort(topics, {}, &TopicView::name);
  return topics;
}

Result<TopicView> find_topic(Cluster& cluster, const std::string& name) {
  const wire::MetadataResponse response = TRY(cluster.metadata(std::vector{name}));
  const auto told = client::sole_answer(response.topics);
  if (told) return topic_view(*told);
  if (told.code() == ErrorCode::unknown_topic_or_partition) {
    return fail(told.code(), "there is no topic {}", quote(name));
  }
  return fail(told.code(), "topic {}: {}", quote(name), told.error().message);
}

Result<std::vector<TopicView>> find_topics(Cluster& cluster,
                                           const std::vector<TopicChoice>& chosen) {
  std::vector<TopicView> topics;
  for (const auto& [name, partitions] : chosen) {
    TopicView whole = TRY(find_topic(cluster, name));
    topics.push_back(TRY(narrow(std::move(whole), partitions)));
  }
  return topics;
}

Result<std::vector<TopicView>> describe_topics(Cluster& cluster) {
  std::vector<TopicView> topics = TRY(list_topics(cluster));
  add_offsets(cluster, topics);
  return topics;
}

Result<TopicView> describe_topic(Cluster& cluster, const std::string& name) {
  TopicView topic = TRY(find_topic(cluster, name));
  add_offsets(cluster, {&topic, 1});
  return topic;
}

ListedOffsets list_offsets(Cluster& cluster, std::span<const TopicView> topics, Timestamp time,
                           wire::Isolation isolation) {
  ListedOffsets listed;
  std::map<NodeId, wire::ListOffsetsRequest> requests;
  for (const TopicView& topic : topics) {
    for (const PartitionView& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.index};
      const bool is_new =
          listed.emplace(name, no_offset(name, ErrorCode::leader_not_available)).second;
      if (!is_new || partition.is_offline()) continue;
      partitions_of(requests[partition.leader].topics, topic.name)
          .push_back({partition.index, partition.epoch, time});
    }
  }

  Scope askers{cluster.env()};
  for (auto& entry : requests) {
    entry.second.isolation = isolation;
    entry.second.timeout_ms = cluster.timeout_ms();
    askers.spawn([&] { ask_for_offsets(cluster, entry.first, entry.second, listed); });
  }
  askers.join();
  return listed;
}

Result<TopicView> narrow(TopicView topic, const std::vector<std::int32_t>& partitions) {
  if (partitions.empty()) return topic;
  for (const std::int32_t index : partitions) {
    if (std::ranges::count(topic.partitions, index, &PartitionView::index) > 0) continue;
    return fail(ErrorCode::unknown_topic_or_partition, "topic {} has no partition {}: it has {}",
                quote(topic.name), index, topic.partitions.size());
  }
  std::erase_if(topic.partitions, [&](const PartitionView& one) {
    return std::ranges::count(partitions, one.index) == 0;
  });
  return topic;
}

}  // namespace reprise::admin
