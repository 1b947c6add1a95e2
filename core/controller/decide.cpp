#include "core/controller/decide.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/controller/placement.hpp"
#include "core/controller/topic_name.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

constexpr std::int64_t producer_ids_per_block = 1000;
constexpr std::size_t usual_replicas = 3;

std::vector<SettingValue> as_list(const SettingValues& values) {
  std::vector<SettingValue> list;
  for (const auto& [name, value] : values) list.push_back({name, value});
  return list;
}

SettingValues edited(SettingValues values, const SettingEdits& edits) {
  if (edits.replace_all) values.clear();
  for (const auto& [name, value] : edits.values) {
    if (value) {
      values[name] = *value;
    } else {
      values.erase(name);
    }
  }
  return values;
}

// Kafka counts '.' and '_' as one character, because its metrics do.
bool collide(std::string_view one, std::string_view other) {
  const auto unify = [](char c) { return c == '.' ? '_' : c; };
  return std::ranges::equal(one, other, {}, unify, unify);
}

void add_partitions(Decision& decision, const TopicId& topic, std::int32_t index,
                    const Placement& placement) {
  for (const std::vector<NodeId>& nodes : placement) {
    const PartitionState state{.replicas = nodes, .isr = nodes, .leader = nodes.front()};
    decision.emplace_back(PartitionChanged{topic, index++, state});
  }
}

class Judge {
 public:
  Judge(const Image& image, Random& random) : image_(image), random_(random) {}

  Result<Decision> operator()(const CreateTopic& change) const {
    TRY(check_name_is_free(change.name));
    TRY(check_topic_values(change.settings));
    const Placement placement = TRY(placement_for(change));

    const TopicId id = random_.uuid();
    Decision decision{TopicCreated{id, change.name}};
    if (!change.settings.empty()) {
      decision.emplace_back(TopicSettingsReplaced{id, as_list(change.settings)});
    }
    add_partitions(decision, id, 0, placement);
    return decision;
  }

  Result<Decision> operator()(const DeleteTopic& change) const {
    if (image_.topic(change.topic) == nullptr) {
      return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(change.topic));
    }
    return Decision{TopicDeleted{change.topic}};
  }

  Result<Decision> operator()(const AddPartitions& change) const {
    const TopicImage& topic = *TRY(topic_named(change.topic));
    const auto existing = static_cast<std::int32_t>(topic.partitions.size());
    if (change.total <= existing) {
      return fail(ErrorCode::invalid_partitions, "{} has {} partitions, so {} would be no increase",
                  topic.name, existing, change.total);
    }
    const Placement placement = TRY(placement_for(change, topic));
    Decision decision;
    add_partitions(decision, topic.id, existing, placement);
    return decision;
  }

  Result<Decision> operator()(const EditTopicSettings& change) const {
    const TopicImage& topic = *TRY(topic_named(change.topic));
    const SettingValues values = edited(topic.settings, change.edits);
    TRY(check_topic_values(values));
    if (values == topic.settings) return Decision{};
    return Decision{TopicSettingsReplaced{topic.id, as_list(values)}};
  }

  Result<Decision> operator()(const EditBrokerSettings& change) const {
    if (change.broker.known() && !image_.brokers().contains(change.broker)) {
      return fail(ErrorCode::invalid_request, "there is no broker {}", change.broker);
    }
    const SettingValues values = edited(image_.broker_settings(change.broker), change.edits);
    TRY(check_dynamic_broker_values(values));
    if (values == image_.broker_settings(change.broker)) return Decision{};
    return Decision{BrokerSettingsReplaced{change.broker, as_list(values)}};
  }

  // A leader that restarts may have lost an unsynced tail, and will give its offsets to other
  // records. A new epoch lets readers tell the two apart.
  Result<Decision> operator()(const RegisterBroker& change) const {
    Decision decision{change.broker};
    for (const auto& [name, topic] : image_.topics()) {
      for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
        PartitionState state = topic.partitions[index];
        if (state.leader != change.broker.id) continue;
        state.leader_epoch = state.leader_epoch.next();
        decision.emplace_back(PartitionChanged{topic.id, index, std::move(state)});
      }
    }
    return decision;
  }

  Result<Decision> operator()(const ReserveProducerIds& change) const {
    const ProducerId first = image_.next_producer_id();
    return Decision{
        ProducerIdsReserved{change.broker, first, {first.value + producer_ids_per_block}}};
  }

 private:
  Result<const TopicImage*> topic_named(std::string_view name) const {
    if (const TopicImage* topic = image_.topic(name)) return topic;
    return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(name));
  }

  Result<void> check_name_is_free(const std::string& name) const {
    TRY(check_topic_name(name));
    if (name == Quorum::log_name) {
      return fail(ErrorCode::invalid_request, "{} is the name of the metadata log", name);
    }
    if (name == "__consumer_offsets" || name == "__transaction_state") {
      return fail(ErrorCode::invalid_topic_exception, "{} is kept for the broker's own use", name);
    }
    if (image_.topic(name) != nullptr) {
      return fail(ErrorCode::topic_already_exists, "Topic '{}' already exists.", name);
    }
    if (name.find_first_of("._") == std::string::npos) return {};
    for (const auto& [other, topic] : image_.topics()) {
      if (!collide(name, other)) continue;
      return fail(ErrorCode::invalid_topic_exception,
                  "{} collides with the topic {}: they differ only in '.' and '_'", name, other);
    }
    return {};
  }

  Result<void> check_room_for(std::int64_t partitions) const {
    if (partitions < 1) {
      return fail(ErrorCode::invalid_partitions, "a topic needs at least 1 partition, and not {}",
                  partitions);
    }
    if (partitions > most_partitions_at_once) {
      return fail(ErrorCode::policy_violation, "at most {} partitions can be added at once",
                  most_partitions_at_once);
    }
    if (image_.partition_count() + partitions > most_partitions_in_cluster) {
      return fail(ErrorCode::policy_violation, "a cluster holds at most {} partitions",
                  most_partitions_in_cluster);
    }
    return {};
  }

  Result<Placement> placement_for(const CreateTopic& change) const {
    if (change.placement.empty()) {
      const std::int32_t partitions = change.partitions.value_or(1);
      const auto usual =
          static_cast<std::int32_t>(std::min(usual_replicas, image_.brokers().size()));
      TRY(check_room_for(partitions));
      return place(image_, partitions, change.replicas.value_or(usual));
    }
    if (change.partitions || change.replicas) {
      return fail(ErrorCode::invalid_request,
                  "give either an assignment of replicas, or counts of partitions and replicas");
    }
    TRY(check_room_for(std::ssize(change.placement)));
    TRY(check_placement(image_, change.placement, change.placement.front().size()));
    return change.placement;
  }

  Result<Placement> placement_for(const AddPartitions& change, const TopicImage& topic) const {
    const std::int32_t added = change.total - static_cast<std::int32_t>(topic.partitions.size());
    const std::size_t replicas = topic.partitions.front().replicas.size();
    TRY(check_room_for(added));
    if (!change.placement) return place(image_, added, static_cast<std::int32_t>(replicas));
    if (std::ssize(*change.placement) != added) {
      return fail(ErrorCode::invalid_replica_assignment, "{} partitions are added, and {} assigned",
                  added, change.placement->size());
    }
    TRY(check_placement(image_, *change.placement, replicas));
    return *change.placement;
  }

  const Image& image_;
  Random& random_;
};

}  // namespace

Result<Decision> decide(const Image& image, const Change& change, Random& random) {
  return std::visit(Judge{image, random}, change);
}

}  // namespace reprise
