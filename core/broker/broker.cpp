#include "core/broker/broker.hpp"

#include "core/base/text.hpp"
#include "core/controller/controller.hpp"
#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

BrokerRegistered registration_of(const BrokerSettings& settings) {
  BrokerRegistered broker{.id = settings.node_id, .rack = settings.rack};
  for (const ListenerSettings& listener : settings.listeners) {
    if (listener.is_controller) continue;
    broker.endpoints.push_back({listener.name, listener.advertised.host, listener.advertised.port});
  }
  return broker;
}

void fill_in_defaults(CreateTopic& topic, const BrokerSettings& settings) {
  if (!topic.placement.empty()) return;
  if (!topic.partitions) topic.partitions = settings.num_partitions;
  if (!topic.replicas && settings.default_replication_factor > 0) {
    topic.replicas = settings.default_replication_factor;
  }
}

// Adds the topics whose replicas a record concerns.
void note_topics(const MetadataRecord& record, const Image& image, std::set<TopicId>& topics) {
  const auto note = [&]<class Content>(const Content& content) {
    if constexpr (requires { content.topic; }) {
      topics.insert(content.topic);
    } else if constexpr (std::is_same_v<Content, BrokerSettingsReplaced>) {
      for (const auto& [name, topic] : image.topics()) topics.insert(topic.id);
    }
  };
  std::visit(note, record);
}

}  // namespace

Broker::Broker(const Env& env, BrokerSettings settings)
    : env_(env), settings_(std::move(settings)), tasks_(env) {}

Broker::~Broker() = default;

Result<std::unique_ptr<Broker>> Broker::start(const Env& env, BrokerSettings settings) {
  std::unique_ptr<Broker> broker{new Broker{env, std::move(settings)}};
  TRY(broker->join_cluster());
  return broker;
}

Result<void> Broker::join_cluster() {
  const FolderSettings storage{.path = settings_.log_dir,
                               .node = settings_.node_id,
                               .journal_bytes = static_cast<std::uint64_t>(settings_.journal_bytes),
                               .checkpoint_interval = settings_.checkpoint_interval};
  folder_ = TRY(DataFolder::open(env_, storage));
  quorum_ = TRY(Quorum::open(env_, *folder_));
  controller_ = TRY(Controller::load(env_, *quorum_));
  TRY(controller_->handle(RegisterBroker{registration_of(settings_)}, Effect::apply).decision);

  replicas_ = std::make_unique<Replicas>(
      env_, settings_.node_id, *folder_, [this](const TopicImage& topic) {
        return resolve_topic_settings(layers_under(topic.settings));
      });
  // The first pass takes in the whole history, so a topic that is missing then is truly deleted.
  TRY(apply_committed());
  tasks_.spawn([this] { follow_metadata(); });
  tasks_.spawn([this] { expire_periodically(); });
  return {};
}

Result<void> Broker::stop() {
  wait(env_, progressed_, [&] { return applied_ >= image_end_ || !following_; });
  tasks_.stop();
  return folder_->checkpoint_everything();
}

Result<void> Broker::health() const {
  TRY(folder_->health());
  return following_;
}

const Uuid& Broker::cluster_id() const {
  return quorum_->cluster_id();
}

NodeId Broker::controller_id() const {
  return quorum_->leader();
}

SettingLayers Broker::layers_under(const SettingValues& topic_settings) const {
  return {topic_settings, image_.broker_settings(settings_.node_id), image_.broker_settings({}),
          settings_.values};
}

void Broker::follow_metadata() {
  while (following_) {
    wait(env_, quorum_->progress(), [&] { return quorum_->committed() > applied_; });
    following_ = apply_committed();
    progressed_.notify();
  }
  env_.log.error("cannot follow the metadata log: {}", following_.error().message);
}

Result<void> Broker::apply_committed() {
  std::set<TopicId> topics;
  while (image_end_ < quorum_->committed()) {
    const CommittedEntries read = TRY(quorum_->read(image_end_));
    for (const Bytes& entry : read.entries) {
      const MetadataRecord record = TRY(decode_metadata_record(entry));
      image_.apply(record);
      note_topics(record, image_, topics);
    }
    image_end_ = read.next;
  }
  replicas_->reconcile(image_, topics);
  applied_ = image_end_;
  return {};
}

void Broker::expire_periodically() {
  // The first comes early, or a broker that restarts often would never get to it.
  constexpr std::chrono::milliseconds latest_first_check = std::chrono::seconds{30};
  const std::chrono::milliseconds interval = settings_.retention_check_interval;
  for (auto delay = std::min(interval, latest_first_check);; delay = interval) {
    sleep_until(env_, env_.clock.after(delay));
    replicas_->expire(settings_.producer_id_expiration);
  }
}

Result<std::shared_ptr<Replica>> Broker::leader(std::string_view topic, std::int32_t partition) {
  const TopicImage* image = image_.topic(topic);
  if (image == nullptr) {
    return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(topic));
  }
  return leader_of_known(image->id, partition);
}

Result<std::shared_ptr<Replica>> Broker::leader(const TopicId& topic, std::int32_t partition) {
  if (image_.topic(topic) == nullptr) {
    return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(topic));
  }
  return leader_of_known(topic, partition);
}

Result<std::shared_ptr<Replica>> Broker::leader_of_known(TopicId topic, std::int32_t partition) {
  if (!replicas_->find(topic, partition)) {
    const Offset seen = image_end_;
    wait(env_, progressed_, [&] { return applied_ >= seen || !following_; });
  }
  if (std::shared_ptr<Replica> replica = replicas_->find(topic, partition)) {
    TRY(replica->check_leader());
    return replica;
  }

  const TopicImage* image = image_.topic(topic);
  if (image == nullptr || image->partition(partition) == nullptr) {
    return fail(ErrorCode::unknown_topic_or_partition, "there is no partition {}", partition);
  }
  return fail(ErrorCode::kafka_storage_error, "{}-{} has no folder", image->name, partition);
}

Result<Decision> Broker::request(Change change, Effect effect) {
  if (std::holds_alternative<DeleteTopic>(change) && !settings_.delete_topic_enable) {
    return fail(ErrorCode::topic_deletion_disabled, "delete.topic.enable is false");
  }
  if (auto* topic = std::get_if<CreateTopic>(&change)) fill_in_defaults(*topic, settings_);

  Controller::Answer answer = controller_->handle(change, effect);
  wait(env_, progressed_, [&] { return applied_ >= answer.visible_at || !following_; });
  TRY(following_);
  if (answer.decision && effect == Effect::apply) report_ignored_settings(*answer.decision);
  return std::move(answer.decision);
}

void Broker::report_ignored_settings(const Decision& decision) const {
  for (const MetadataRecord& record : decision) {
    const auto* of_topic = std::get_if<TopicSettingsReplaced>(&record);
    if (const TopicImage* topic = of_topic ? image_.topic(of_topic->topic) : nullptr) {
      for (const std::string& notice : ignored_topic_values(topic->settings)) {
        env_.log.warning("topic {}: {}", topic->name, notice);
      }
    } else if (const auto* of_broker = std::get_if<BrokerSettingsReplaced>(&record)) {
      const SettingValues& values = image_.broker_settings(of_broker->broker);
      for (const std::string& notice : ignored_topic_values(values)) env_.log.warning("{}", notice);
    }
  }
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
