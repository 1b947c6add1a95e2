#include <algorithm>

#include "core/base/text.hpp"
#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"
#include "core/controller/placement.hpp"
#include "core/controller/topic_name.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

// Kafka counts '.' and '_' as one character, because its metrics do.
bool collide(std::string_view one, std::string_view other) {
  const auto unify = [](char c) { return c == '.' ? '_' : c; };
  return std::ranges::equal(one, other, {}, unify, unify);
}

// Which coordinator a group or a transaction has depends on the count of their partitions.
Result<void> check_not_internal(std::string_view name) {
  if (!is_internal_topic(name)) return {};
  return fail(ErrorCode::invalid_topic_exception, "{} is kept for the broker's own use", name);
}

Result<void> check_name_is_free(const Image& image, const std::string& name) {
  TRY(check_topic_name(name));
  if (name == Quorum::log_name) {
    return fail(ErrorCode::invalid_request, "{} is the name of the metadata log", name);
  }
  if (image.topic(name) != nullptr) {
    return fail(ErrorCode::topic_already_exists, "Topic '{}' already exists.", name);
  }
  if (is_internal_topic(name) || name.find_first_of("._") == std::string::npos) return {};
  for (const auto& [other, topic] : image.topics()) {
    if (!collide(name, other)) continue;
    return fail(ErrorCode::invalid_topic_exception,
                "{} collides with the topic {}: they differ only in '.' and '_'", name, other);
  }
  return {};
}

Result<void> check_room_for(const Image& image, std::int64_t partitions) {
  if (partitions < 1) {
    return fail(ErrorCode::invalid_partitions, "a topic needs at least 1 partition, and not {}",
                partitions);
  }
  if (partitions > most_partitions_at_once) {
    return fail(ErrorCode::policy_violation, "at most {} partitions can be added at once",
                most_partitions_at_once);
  }
  if (image.partition_count() + partitions > most_partitions_in_cluster) {
    return fail(ErrorCode::policy_violation, "a cluster holds at most {} partitions",
                most_partitions_in_cluster);
  }
  return {};
}

Result<Placement> placement_for(const Image& image, const CreateTopic& change) {
  if (change.placement.empty()) {
    const std::int32_t partitions = change.partitions.value_or(1);
    TRY(check_room_for(image, partitions));
    return place(image, partitions, change.replicas.value_or(usual_replica_count(image)));
  }
  if (change.partitions || change.replicas) {
    return fail(ErrorCode::invalid_request,
                "give either an assignment of replicas, or counts of partitions and replicas");
  }
  TRY(check_room_for(image, std::ssize(change.placement)));
  TRY(check_placement(image, change.placement, change.placement.front().size()));
  return change.placement;
}

Result<Placement> placement_for(const Image& image, const AddPartitions& change,
                                const TopicImage& topic) {
  const std::int32_t added = change.total - static_cast<std::int32_t>(topic.partitions.size());
  const std::size_t replicas = target_replicas(topic.partitions.front()).size();
  TRY(check_room_for(image, added));
  if (!change.placement) return place(image, added, static_cast<std::int32_t>(replicas));
  if (std::ssize(*change.placement) != added) {
    return fail(ErrorCode::invalid_replica_assignment, "{} partitions are added, and {} assigned",
                added, change.placement->size());
  }
  TRY(check_placement(image, *change.placement, replicas));
  return *change.placement;
}

void add_partitions(Draft& draft, PartitionId next, const Placement& placement) {
  for (const NodeList& replicas : placement) {
    draft.add_partition(next, replicas);
    ++next.index;
  }
}

}  // namespace

Result<const TopicImage*> topic_named(const Image& image, std::string_view name) {
  if (const TopicImage* topic = image.topic(name)) return topic;
  return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(name));
}

Result<PartitionId> partition_named(const Image& image, const TopicPartition& name) {
  const TopicImage& topic = *TRY(topic_named(image, name.topic));
  if (topic.partition(name.partition) != nullptr) return PartitionId{topic.id, name.partition};
  return fail(ErrorCode::unknown_topic_or_partition, "{} has no partition {}", topic.name,
              name.partition);
}

Result<Decision> judge(const Grounds& grounds, const CreateTopic& change) {
  TRY(check_name_is_free(grounds.image, change.name));
  if (!change.is_internal) TRY(check_not_internal(change.name));
  TRY(check_topic_values(change.settings));
  const Placement placement = TRY(placement_for(grounds.image, change));

  const TopicId id = grounds.random.uuid();
  Draft draft{grounds};
  draft.add(TopicCreated{id, change.name, grounds.image.producers_at_deletion(change.name)});
  if (!change.settings.empty()) draft.add(TopicSettingsReplaced{id, as_list(change.settings)});
  add_partitions(draft, {id, 0}, placement);
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const DeleteTopic& change) {
  if (grounds.image.topic(change.topic) == nullptr) {
    return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(change.topic));
  }
  TRY(check_not_internal(grounds.image.topic(change.topic)->name));
  return Decision{TopicDeleted{change.topic}};
}

Result<Decision> judge(const Grounds& grounds, const AddPartitions& change) {
  const TopicImage& topic = *TRY(topic_named(grounds.image, change.topic));
  TRY(check_not_internal(topic.name));
  const auto existing = static_cast<std::int32_t>(topic.partitions.size());
  if (change.total <= existing) {
    return fail(ErrorCode::invalid_partitions, "{} has {} partitions, so {} would be no increase",
                topic.name, existing, change.total);
  }
  const Placement placement = TRY(placement_for(grounds.image, change, topic));
  Draft draft{grounds};
  add_partitions(draft, {topic.id, existing}, placement);
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const DeleteRecords& change) {
  const PartitionState* current = grounds.image.partition(change.partition);
  if (current == nullptr) {
    return fail(ErrorCode::unknown_topic_or_partition, "the partition no longer exists");
  }
  if (change.below <= current->deleted_below) return Decision{};
  if (change.leader_epoch != current->leader_epoch) {
    return fail(ErrorCode::not_leader_or_follower, "leader epoch {} is over", change.leader_epoch);
  }
  Draft draft{grounds};
  draft.revise(change.partition, [&](const PartitionId&, PartitionState& state) {
    state.deleted_below = change.below;
  });
  return draft.finish();
}

}  // namespace reprise
