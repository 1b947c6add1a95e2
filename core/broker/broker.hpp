#pragma once

#include <memory>

#include "core/broker/broker_settings.hpp"
#include "core/controller/changes.hpp"
#include "core/env/scope.hpp"
#include "core/log/folder_identity.hpp"
#include "core/metadata/image.hpp"
#include "core/metadata/topic_settings.hpp"
#include "core/peer/peers.hpp"
#include "core/replica/replica.hpp"

namespace reprise {

namespace access {
class QuotaMeter;
}
class Assignments;
class Cleaner;
class Controller;
class ControllerClient;
class DataFolder;
class Groups;
class Headroom;
class Lease;
class MetadataFeed;
class Quorum;
class Replication;
class Transactions;
struct CoordinatorHost;
struct Meters;
struct Touched;

// One node's logic, with no protocol: its data folder, its copy of the metadata log and, as its
// roles say, a controller and replicas. It learns of every change, even one that it asked for, by
// following the committed metadata log.
class Broker {
 public:
  // Returns when the folder is recovered. The node then looks for its cluster, and needs peers() to
  // be served. The settings' advertised addresses must be complete.
  static Result<std::unique_ptr<Broker>> open(const Env& env, BrokerSettings settings,
                                              ClaimedFolder claim, Dialer dialer);
  ~Broker();

  // Whether it has caught up with the metadata and, as a broker, is registered and has taken up its
  // partitions. It serves no client before. This stays true.
  bool has_joined() const { return has_joined_; }
  // Fails, for good, if it cannot go on. After kafka_storage_error or stale_broker_epoch, it is
  // worth opening again.
  Result<void> health() const;
  // Notified when either may have changed, and when the image has.
  Signal& changed() { return changed_; }
  // Why clients should not be sent here, if they should not.
  Result<void> readiness() const;

  // Lets other nodes take over what this one leads. Waits for a few seconds at most.
  void hand_over();
  // Syncs everything, so that the next start reads nothing. Destroying a broker without this is a
  // crash. Its peers() are served no more.
  Result<void> stop();

  const BrokerSettings& settings() const { return settings_; }
  const Image& image() const;
  // The offset in the metadata log that the image has reached.
  Offset image_end() const;
  const Uuid& cluster_id() const;
  // The leader of the quorum, which need not be a broker. None while it is not known.
  NodeId controller_id() const;
  Quorum& quorum() { return *quorum_; }
  const Quorum& quorum() const { return *quorum_; }
  Peers& peers() { return peers_; }
  access::QuotaMeter& quota_meter() { return *quota_meter_; }

  // For those who watch it. The last is null unless this is a broker that has joined.
  Meters& meters() const { return *meters_; }
  const DataFolder& folder() const { return *folder_; }
  const Headroom& headroom() const { return *headroom_; }
  const Replication* replication() const { return replication_.get(); }

  // What stands behind a topic's own settings on this broker.
  SettingLayers layers_under(const SettingValues& topic_settings) const;

  // The replica, if this broker leads it. Waits if the partition's log is just being made.
  Result<std::shared_ptr<Replica>> leader(std::string_view topic, std::int32_t partition);
  Result<std::shared_ptr<Replica>> leader(const TopicId& topic, std::int32_t partition);
  // Leader or not. Null if the partition has no log here.
  std::shared_ptr<Replica> replica(const PartitionId& partition) const;

  // These two are there from when a broker has joined until it stops.
  Groups& groups() { return *groups_; }
  Transactions& transactions() { return *transactions_; }
  // Does nothing if it exists.
  Result<void> make_internal_topic(std::string_view name);

  // Asks the controller. Returns when the change is committed, and this broker has acted on it; or
  // with request_timed_out, after which it may yet take effect.
  Result<Decision> request(Change change, Effect effect = Effect::apply,
                           std::chrono::milliseconds timeout = usual_timeout);
  static constexpr std::chrono::milliseconds usual_timeout = std::chrono::seconds{15};

  // Deletes the records below `offset`, or with none those below the high watermark, on every
  // replica, present or not. Returns the start offset.
  Result<Offset> delete_records(Replica& leader, Offset offset, std::chrono::milliseconds timeout);

  // One that no producer has had before.
  Result<ProducerId> new_producer_id();

 private:
  Broker(const Env& env, BrokerSettings settings, Dialer dialer);

  Result<void> open_parts(ClaimedFolder claim);
  Result<void> watch_parts();
  Result<void> retire(Instant deadline);

  Result<void> follow_metadata();
  Result<void> act_on(Touched touched);
  void take_up_partitions(BrokerEpoch epoch);
  Result<void> take_part();
  void start_coordinators();
  void expire_periodically();
  void grow_internal_topics();

  Result<std::shared_ptr<Replica>> leader_of_known(const PartitionId& partition);
  void report_ignored_settings(const Decision& decision) const;

  const Env& env_;
  const BrokerSettings settings_;
  Peers peers_;
  Signal changed_;
  Result<void> health_;
  bool has_joined_ = false;
  bool is_leaving_ = false;
  // The replicas have acted on the metadata below this.
  Offset applied_{0};
  ProducerIdsReserved producer_ids_;  // What is left of the block.

  std::unique_ptr<access::QuotaMeter> quota_meter_;
  std::unique_ptr<Meters> meters_;
  std::unique_ptr<Headroom> headroom_;
  std::unique_ptr<DataFolder> folder_;
  std::unique_ptr<Quorum> quorum_;
  std::unique_ptr<MetadataFeed> feed_;
  std::unique_ptr<ControllerClient> controller_client_;
  std::unique_ptr<Lease> lease_;  // Of a broker.
  // Once it is registered.
  BrokerEpoch epoch_;
  std::unique_ptr<Replication> replication_;
  std::unique_ptr<Assignments> assignments_;
  std::unique_ptr<Cleaner> cleaner_;
  std::unique_ptr<CoordinatorHost> coordinator_host_;
  std::unique_ptr<Transactions> transactions_;
  std::unique_ptr<Groups> groups_;
  // Of a controller. It goes first, because it may be calling this node's replicas.
  std::unique_ptr<Controller> controller_;
  Scope tasks_;
};

// Makes this stopped node the only voter of its cluster, for when a majority is lost for good.
Result<void> recover_quorum(const Env& env, const BrokerSettings& settings);

}  // namespace reprise
