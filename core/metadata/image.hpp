#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "core/base/settings.hpp"
#include "core/env/network.hpp"
#include "core/metadata/access_image.hpp"
#include "core/metadata/records.hpp"

namespace reprise {

struct BrokerImage : BrokerRegistered {
  BrokerStatus status = BrokerStatus::live;

  bool is_live() const { return status == BrokerStatus::live; }
  // Null if the broker has no such listener.
  const Endpoint* endpoint(std::string_view listener) const;
  // Where other nodes reach it.
  std::optional<Address> peer_address() const;

  bool operator==(const BrokerImage&) const = default;
};

struct TopicImage {
  TopicId id;
  std::string name;
  std::vector<PartitionState> partitions;
  SettingValues settings;
  // Producers below this id may have begun their sequences in a deleted topic of this name.
  ProducerId inherited_producers{0};

  // Null if there is no such partition.
  const PartitionState* partition(std::int32_t index) const;

  bool operator==(const TopicImage&) const = default;
};

// The cluster, as the records applied so far describe it. Pointers into it last until the next
// record is applied, so never across a wait.
class Image {
 public:
  void apply(const MetadataRecord& record);
  // Records that, applied to a blank image, give this one.
  std::vector<MetadataRecord> snapshot() const;

  const std::map<NodeId, BrokerImage>& brokers() const { return brokers_; }
  const std::map<std::string, TopicImage, std::less<>>& topics() const { return topics_; }
  const AccessImage& access() const { return access_; }

  // Each is null if there is no such thing.
  const BrokerImage* broker(NodeId id) const;
  const PartitionState* partition(const PartitionId& id) const;
  const TopicImage* topic(std::string_view name) const;
  const TopicImage* topic(const TopicId& id) const;

  // Those set while running: for one broker or, given no id, for the whole cluster.
  const SettingValues& broker_settings(NodeId broker) const;

  std::size_t partition_count() const { return partition_count_; }
  ProducerId next_producer_id() const { return next_producer_id_; }
  BrokerEpoch next_broker_epoch() const { return next_broker_epoch_; }
  // What a new topic of this name inherits.
  ProducerId producers_at_deletion(std::string_view name) const;
  // Only the latest requests are remembered.
  bool has_granted(const Uuid& request) const;

  bool operator==(const Image&) const = default;

 private:
  void change(const BrokerRegistered& record);
  void change(const TopicCreated& record);
  void change(const TopicDeleted& record);
  void change(const PartitionChanged& record);
  void change(const TopicSettingsReplaced& record);
  void change(const BrokerSettingsReplaced& record);
  void change(const ProducerIdsReserved& record);
  void change(const BrokerStatusChanged& record);
  void change(const RequestGranted& record);
  void change(const DeletionRemembered& record);
  void change(const BrokerUnregistered& record);
  void change(const AclChanged& record) { access_.apply(record); }
  void change(const CredentialChanged& record) { access_.apply(record); }
  void change(const QuotaChanged& record) { access_.apply(record); }

  TopicImage& existing(const TopicId& id);

  std::map<NodeId, BrokerImage> brokers_;
  std::map<std::string, TopicImage, std::less<>> topics_;
  std::map<TopicId, std::string> topic_names_;
  std::map<NodeId, SettingValues> broker_settings_;
  SettingValues no_settings_;
  AccessImage access_;
  std::size_t partition_count_ = 0;
  ProducerId next_producer_id_{0};
  BrokerEpoch next_broker_epoch_{1};
  std::deque<Uuid> granted_;
  // By a hash of the name, so that deleted topics take no room. A clash only errs on the high side.
  std::map<std::uint16_t, ProducerId> producers_at_deletion_;
};

}  // namespace reprise
