// What a Broker does for its clients.
#include "core/base/text.hpp"
#include "core/broker/broker.hpp"
#include "core/broker/internal_topic_plans.hpp"
#include "core/controller/controller_client.hpp"
#include "core/env/wait.hpp"
#include "core/replica/replication.hpp"

namespace reprise {
namespace {

void fill_in_defaults(CreateTopic& topic, const BrokerSettings& settings) {
  if (!topic.placement.empty() || topic.is_internal) return;
  if (!topic.partitions) topic.partitions = settings.num_partitions;
  if (!topic.replicas && settings.default_replication_factor > 0) {
    topic.replicas = settings.default_replication_factor;
  }
}

}  // namespace

std::shared_ptr<Replica> Broker::replica(const PartitionId& partition) const {
  return replication_ ? replication_->find(partition) : nullptr;
}

Result<std::shared_ptr<Replica>> Broker::leader(std::string_view topic, std::int32_t partition) {
  const TopicImage* found = image().topic(topic);
  if (found == nullptr) {
    return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(topic));
  }
  return leader_of_known({found->id, partition});
}

Result<std::shared_ptr<Replica>> Broker::leader(const TopicId& topic, std::int32_t partition) {
  if (image().topic(topic) == nullptr) {
    return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(topic));
  }
  return leader_of_known({topic, partition});
}

Result<std::shared_ptr<Replica>> Broker::leader_of_known(const PartitionId& partition) {
  std::shared_ptr<Replica> found = replica(partition);
  const PartitionState* state = image().partition(partition);
  if (!found && state != nullptr && state->leader == settings_.node_id) {
    const Offset seen = image_end();
    wait(env_, changed_, [&] { return applied_ >= seen || !health_; });
    found = replica(partition);
    state = image().partition(partition);
  }
  if (found) {
    TRY(found->check_leader());
    return found;
  }

  if (state == nullptr) {
    return fail(ErrorCode::unknown_topic_or_partition, "there is no partition {}", partition.index);
  }
  if (!is_among(settings_.node_id, state->replicas)) {
    return fail(ErrorCode::not_leader_or_follower, "the partition is on other brokers");
  }
  return fail(ErrorCode::kafka_storage_error, "the partition has no folder on this broker");
}

Result<Decision> Broker::request(Change change, Effect effect, std::chrono::milliseconds timeout) {
  TRY(health());
  if (std::holds_alternative<DeleteTopic>(change) && !settings_.delete_topic_enable) {
    return fail(ErrorCode::topic_deletion_disabled, "delete.topic.enable is false");
  }
  if (auto* topic = std::get_if<CreateTopic>(&change)) fill_in_defaults(*topic, settings_);

  const Instant deadline = env_.clock.after(timeout);
  ControllerClient::Answer answer = TRY(controller_client_->ask(change, effect, deadline));
  wait_until(env_, changed_, deadline, [&] { return applied_ >= answer.visible_at || !health_; });
  if (applied_ < answer.visible_at) {
    return fail(ErrorCode::request_timed_out,
                "the controller has decided, but this broker has not caught up with it");
  }
  if (answer.decision && effect == Effect::apply) report_ignored_settings(*answer.decision);
  return std::move(answer.decision);
}

Result<void> Broker::make_internal_topic(std::string_view name) {
  constexpr std::chrono::seconds patience{2};
  if (image().topic(name) != nullptr) return {};
  const Result<Decision> made =
      request(plan_internal_topic(name, settings_), Effect::apply, patience);
  return made || image().topic(name) != nullptr ? Result<void>{} : made.error();
}

void Broker::report_ignored_settings(const Decision& decision) const {
  for (const MetadataRecord& record : decision) {
    const auto* of_topic = std::get_if<TopicSettingsReplaced>(&record);
    if (const TopicImage* topic = of_topic ? image().topic(of_topic->topic) : nullptr) {
      for (const std::string& notice : ignored_topic_values(topic->settings)) {
        env_.log.warning("topic {}: {}", topic->name, notice);
      }
    } else if (const auto* of_broker = std::get_if<BrokerSettingsReplaced>(&record)) {
      const SettingValues& values = image().broker_settings(of_broker->broker);
      for (const std::string& notice : ignored_topic_values(values)) env_.log.warning("{}", notice);
    }
  }
}

Result<Offset> Broker::delete_records(Replica& leader, Offset offset,
                                      std::chrono::milliseconds timeout) {
  const Offset below = TRY(leader.deletion_point(offset));
  if (below > leader.state().deleted_below) {
    TRY(request(DeleteRecords{leader.id(), leader.leader_epoch(), below}, Effect::apply, timeout));
  }
  return leader.start_offset();
}

Result<ProducerId> Broker::new_producer_id() {
  // Callers that find the block empty together each reserve one. The surplus ids go unused.
  if (producer_ids_.first == producer_ids_.end) {
    const Decision decision = TRY(request(ReserveProducerIds{settings_.node_id}));
    producer_ids_ = std::get<ProducerIdsReserved>(decision.front());
  }
  return std::exchange(producer_ids_.first, producer_ids_.first.next());
}

}  // namespace reprise
