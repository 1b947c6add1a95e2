#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "core/metadata/image.hpp"
#include "core/replica/replica.hpp"

namespace reprise {

class DataFolder;

// Keeps this broker's replicas, and their folders, in step with the metadata.
class Replicas {
 public:
  using SettingsOf = std::function<TopicSettings(const TopicImage&)>;

  Replicas(const Env& env, NodeId self, DataFolder& folder, SettingsOf settings_of)
      : env_(env), self_(self), folder_(folder), settings_of_(std::move(settings_of)) {}

  // Null if it has no log here.
  std::shared_ptr<Replica> find(const TopicId& topic, std::int32_t partition) const;

  // Makes, updates and removes the replicas of these topics. The image must stand still meanwhile.
  // A partition whose folder cannot be made stays offline.
  void reconcile(const Image& image, const std::set<TopicId>& topics);

  void expire(std::chrono::milliseconds producer_lifetime);

 private:
  void remove_topic(const TopicId& topic);
  void make_missing_logs(const TopicImage& topic);
  void update_replicas(const TopicImage& topic);
  void refuse_if_ahead(Log& log, const PartitionState& state);

  const Env& env_;
  NodeId self_;
  DataFolder& folder_;
  SettingsOf settings_of_;
  std::map<TopicId, std::map<std::int32_t, std::shared_ptr<Replica>>> replicas_;
};

}  // namespace reprise
