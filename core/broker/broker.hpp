#pragma once

#include <memory>

#include "core/broker/broker_settings.hpp"
#include "core/broker/replicas.hpp"
#include "core/controller/changes.hpp"
#include "core/env/scope.hpp"
#include "core/metadata/image.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/replica/replica.hpp"

namespace reprise {

class Controller;
class DataFolder;
class Quorum;

// One node's logic, with no protocol: its data folder, its voter, its controller and its replicas.
// It learns of every change, even one that it asked for, by following the committed metadata log.
class Broker {
 public:
  // Returns when the folder is recovered and the broker leads its partitions in new epochs. The
  // settings' advertised addresses must be complete.
  static Result<std::unique_ptr<Broker>> start(const Env& env, BrokerSettings settings);
  ~Broker();

  // Syncs everything, so that the next start reads nothing. Destroying a broker without this is a
  // crash.
  Result<void> stop();

  // Why it cannot take writes, if it cannot.
  Result<void> health() const;

  const BrokerSettings& settings() const { return settings_; }
  const Image& image() const { return image_; }
  const Uuid& cluster_id() const;
  NodeId controller_id() const;

  // What stands behind a topic's own settings on this broker.
  SettingLayers layers_under(const SettingValues& topic_settings) const;

  // The replica, if this broker leads it. Waits if the partition's log is just being made.
  Result<std::shared_ptr<Replica>> leader(std::string_view topic, std::int32_t partition);
  Result<std::shared_ptr<Replica>> leader(const TopicId& topic, std::int32_t partition);

  // Asks the controller. Returns when the change is committed, and this broker has acted on it.
  Result<Decision> request(Change change, Effect effect = Effect::apply);

  // One that no producer has had before.
  Result<ProducerId> new_producer_id();

 private:
  Broker(const Env& env, BrokerSettings settings);

  Result<void> join_cluster();
  Result<void> apply_committed();
  void follow_metadata();
  void expire_periodically();
  void report_ignored_settings(const Decision& decision) const;
  Result<std::shared_ptr<Replica>> leader_of_known(TopicId topic, std::int32_t partition);

  const Env& env_;
  const BrokerSettings settings_;
  std::unique_ptr<DataFolder> folder_;
  std::unique_ptr<Quorum> quorum_;
  std::unique_ptr<Controller> controller_;
  std::unique_ptr<Replicas> replicas_;

  Image image_;
  // The image holds the metadata below the first; the replicas have acted on that below the second.
  Offset image_end_{0};
  Offset applied_{0};
  Result<void> following_;
  Signal progressed_;

  ProducerIdsReserved producer_ids_;  // What is left of the block.

  Scope tasks_;
};

}  // namespace reprise
