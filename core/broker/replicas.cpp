#include "core/broker/replicas.hpp"

#include <algorithm>

#include "core/log/data_folder.hpp"

namespace reprise {

std::shared_ptr<Replica> Replicas::find(const TopicId& topic, std::int32_t partition) const {
  const auto replicas = replicas_.find(topic);
  if (replicas == replicas_.end()) return nullptr;
  const auto replica = replicas->second.find(partition);
  return replica == replicas->second.end() ? nullptr : replica->second;
}

void Replicas::reconcile(const Image& image, const std::set<TopicId>& topics) {
  // Removals first: a new topic may need the folders of a deleted one with the same name.
  for (const TopicId& id : topics) {
    if (image.topic(id) == nullptr) remove_topic(id);
  }
  for (const TopicId& id : topics) {
    const TopicImage* topic = image.topic(id);
    if (topic == nullptr) continue;
    make_missing_logs(*topic);
    update_replicas(*topic);
  }
}

void Replicas::remove_topic(const TopicId& topic) {
  replicas_.erase(topic);
  const Result<void> removed = folder_.remove(topic);
  if (!removed) env_.log.error("a deleted topic's files remain: {}", removed.error().message);
}

void Replicas::make_missing_logs(const TopicImage& topic) {
  std::vector<std::int32_t> missing;
  for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
    const bool is_ours = std::ranges::count(topic.partitions[index].replicas, self_) > 0;
    if (is_ours && !folder_.find(topic.id, index)) missing.push_back(index);
  }
  if (missing.empty()) return;

  const Result<void> made = folder_.create(topic.id, topic.name, missing);
  if (made) {
    env_.log.info("topic {}: {} new, empty partition(s)", topic.name, missing.size());
  } else {
    env_.log.error("topic {} has partitions offline: {}", topic.name, made.error().message);
  }
}

void Replicas::update_replicas(const TopicImage& topic) {
  const TopicSettings settings = settings_of_(topic);
  for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
    const std::shared_ptr<Log> log = folder_.find(topic.id, index);
    if (!log) continue;
    std::shared_ptr<Replica>& replica = replicas_[topic.id][index];
    if (!replica) {
      refuse_if_ahead(*log, topic.partitions[index]);
      replica = std::make_shared<Replica>(env_, self_, log, topic.inherited_producers);
    }
    replica->update(topic.partitions[index], settings);
  }
}

// Every start raises the epoch, so a log that has it already is damaged where no checksum reaches,
// or is newer than the metadata.
void Replicas::refuse_if_ahead(Log& log, const PartitionState& state) {
  const LeaderEpoch latest = log.epochs().latest().epoch;
  if (latest < state.leader_epoch || !log.readable()) return;
  const Error damage =
      fail(ErrorCode::kafka_storage_error,
           "{} has records of epoch {}, which the metadata has not reached", log.folder(), latest);
  env_.log.error("{}; it stays offline and untouched", damage.message);
  log.close(damage);
}

void Replicas::expire(std::chrono::milliseconds producer_lifetime) {
  for (const auto& [topic, replicas] : replicas_) {
    for (const auto& [partition, replica] : replicas) replica->expire(producer_lifetime);
  }
}

}  // namespace reprise
