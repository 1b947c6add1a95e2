#include "core/broker/assignments.hpp"

#include <utility>

#include "core/log/data_folder.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {

Assignments::Assignments(const Env& env, const Image& image, DataFolder& folder,
                         Replication& replication, SettingsOf settings_of)
    : env_(env),
      self_(folder.identity().node),
      image_(image),
      folder_(folder),
      replication_(replication),
      settings_of_(std::move(settings_of)) {
  for (const PartitionId& partition : folder.missing()) missing_.insert(partition);
}

// Roles change first, because that needs no disk. Then come removals: a new topic may need the
// folders of a deleted one with the same name.
void Assignments::reconcile(const Touched& touched) {
  const Partitions partitions = partitions_in(touched);
  failed_before_ = std::exchange(unfinished_, {});
  for (const auto& [topic, indexes] : partitions) update_replicas(topic, indexes);
  if (touched.brokers) replication_.on_brokers_changed();
  remove_strays(partitions);
  make_missing_logs(partitions);
}

Assignments::Partitions Assignments::partitions_in(const Touched& touched) const {
  Partitions partitions;
  for (const auto* some : {&touched.partitions, &unfinished_, &missing_}) {
    for (const PartitionId& partition : *some) partitions[partition.topic].insert(partition.index);
  }
  for (const TopicId& topic : touched.topics) add_topic(partitions, topic);
  if (touched.everything) {
    for (const auto& [name, topic] : image_.topics()) add_topic(partitions, topic.id);
  }
  // A topic may have been deleted while this broker was away, and no record of that be left.
  if (touched.everything && env_.safeguards.guard_against(Safeguard::recreated_topic)) {
    for (const auto& [topic, logs] : folder_.topics()) add_topic(partitions, topic);
  }
  partitions.erase(Quorum::log_topic);
  return partitions;
}

void Assignments::add_topic(Partitions& partitions, const TopicId& topic) const {
  std::set<std::int32_t>& indexes = partitions[topic];
  if (const TopicImage* image = image_.topic(topic)) {
    for (std::int32_t index = 0; index < std::ssize(image->partitions); ++index) {
      indexes.insert(index);
    }
  } else if (const auto logs = folder_.topics().find(topic); logs != folder_.topics().end()) {
    for (const auto& [index, log] : logs->second) indexes.insert(index);
  }
}

bool Assignments::is_ours(const PartitionId& partition) const {
  const PartitionState* state = image_.partition(partition);
  return state != nullptr && is_among(self_, state->replicas);
}

void Assignments::update_replicas(const TopicId& topic, const std::set<std::int32_t>& indexes) {
  const TopicImage* image = image_.topic(topic);
  const Error gone =
      image == nullptr
          ? Error{ErrorCode::unknown_topic_or_partition, "the topic has been deleted"}
          : Error{ErrorCode::not_leader_or_follower, "the partition has moved to other brokers"};
  const TopicSettings settings = image != nullptr ? settings_of_(*image) : TopicSettings{};

  for (const std::int32_t index : indexes) {
    if (!is_ours({topic, index})) {
      replication_.remove({topic, index}, gone);
      continue;
    }
    const PartitionState& state = image->partitions[index];
    std::shared_ptr<Replica> replica = replication_.find({topic, index});
    if (!replica) {
      const std::shared_ptr<Log> log = folder_.find(topic, index);
      if (!log) continue;
      log->settle_doubt();  // The registration has told the controller.
      condemn_if_ahead(*log, state);
      replica = replication_.add(log, image->inherited_producers);
    }
    replica->update(state, settings);
  }
}

// A broker that starts leads only in a new epoch. So such a log is damaged where no checksum
// reaches, or is newer than the metadata.
void Assignments::condemn_if_ahead(Log& log, const PartitionState& state) const {
  const LeaderEpoch latest = log.epochs().latest().epoch;
  const LeaderEpoch too_late =
      state.leader == self_ ? state.leader_epoch : state.leader_epoch.next();
  if (latest < too_late || !log.readable()) return;
  const Error damage =
      fail(ErrorCode::kafka_storage_error,
           "{} has records of epoch {}, which the metadata has not reached", log.folder(), latest);
  env_.log.error("{}", damage.message);
  log.condemn(damage);
}

void Assignments::remove_strays(const Partitions& partitions) {
  std::vector<PartitionId> strays;
  for (const auto& [topic, indexes] : partitions) {
    for (const std::int32_t index : indexes) {
      const PartitionId id{topic, index};
      const bool left_traces = missing_.erase(id) > 0 || failed_before_.contains(id);
      if (!is_ours(id) && (left_traces || folder_.find(topic, index))) strays.push_back(id);
    }
  }
  if (strays.empty()) return;

  // A failure fails the whole folder, and the next broker to open it finds the strays again.
  const Result<void> removed = folder_.remove(strays);
  if (!removed) env_.log.error("a removed partition's files remain: {}", removed.error().message);
}

void Assignments::make_missing_logs(const Partitions& partitions) {
  Partitions missing;
  std::vector<WantedLog> wanted;
  for (const auto& [topic, indexes] : partitions) {
    for (const std::int32_t index : indexes) {
      if (!is_ours({topic, index}) || folder_.find(topic, index)) continue;
      missing[topic].insert(index);
      wanted.push_back({topic, {image_.topic(topic)->name, index}});
    }
  }
  if (wanted.empty()) return;

  const Result<void> made = folder_.create(wanted);
  for (const auto& [topic, indexes] : missing) take_up_new_logs(topic, indexes, made);
}

void Assignments::take_up_new_logs(const TopicId& topic, const std::set<std::int32_t>& indexes,
                                   const Result<void>& made) {
  update_replicas(topic, indexes);
  const std::string& name = image_.topic(topic)->name;
  if (made) return env_.log.info("topic {}: {} new, empty partition(s)", name, indexes.size());

  bool is_news = false;
  for (const std::int32_t index : indexes) {
    if (folder_.find(topic, index)) continue;
    unfinished_.insert({topic, index});
    if (failed_before_.contains({topic, index})) continue;
    replication_.report_absent({topic, index});
    is_news = true;
  }
  if (is_news) env_.log.error("topic {} has partitions offline: {}", name, made.error().message);
}

}  // namespace reprise
