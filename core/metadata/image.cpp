#include "core/metadata/image.hpp"

#include <algorithm>

#include "core/base/crc32c.hpp"

namespace reprise {
namespace {

constexpr std::size_t requests_remembered = 1024;

std::uint16_t group_of_name(std::string_view name) {
  constexpr std::uint32_t groups = 1024;
  return static_cast<std::uint16_t>(crc32c(name) % groups);
}

void add_records_of(const TopicImage& topic, std::vector<MetadataRecord>& records) {
  records.emplace_back(TopicCreated{topic.id, topic.name, topic.inherited_producers});
  if (!topic.settings.empty()) {
    records.emplace_back(TopicSettingsReplaced{topic.id, as_list(topic.settings)});
  }
  std::int32_t index = 0;
  for (const PartitionState& state : topic.partitions) {
    records.emplace_back(PartitionChanged{topic.id, index++, state});
  }
}

void add_records_of(const AccessImage& access, std::vector<MetadataRecord>& records) {
  for (Acl& acl : access.find({})) records.emplace_back(AclChanged{std::move(acl), true});
  for (const auto& [user, credentials] : access.users) {
    for (const auto& [mechanism, credential] : credentials) {
      records.emplace_back(CredentialChanged{user, mechanism, credential});
    }
  }
  for (const auto& [entity, rates] : access.quotas) {
    for (const auto& [traffic, rate] : rates) {
      records.emplace_back(QuotaChanged{entity, traffic, rate});
    }
  }
}

}  // namespace

const Endpoint* BrokerImage::endpoint(std::string_view listener) const {
  const auto found = std::ranges::find(endpoints, listener, &Endpoint::listener);
  return found == endpoints.end() ? nullptr : &*found;
}

std::optional<Address> BrokerImage::peer_address() const {
  const Endpoint* found = endpoint(peer_listener);
  if (found == nullptr) return std::nullopt;
  return Address{found->host, found->port};
}

const PartitionState* TopicImage::partition(std::int32_t index) const {
  return index >= 0 && index < std::ssize(partitions) ? &partitions[index] : nullptr;
}

const BrokerImage* Image::broker(NodeId id) const {
  const auto found = brokers_.find(id);
  return found == brokers_.end() ? nullptr : &found->second;
}

const PartitionState* Image::partition(const PartitionId& id) const {
  const TopicImage* found = topic(id.topic);
  return found == nullptr ? nullptr : found->partition(id.index);
}

const TopicImage* Image::topic(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

const TopicImage* Image::topic(const TopicId& id) const {
  const auto found = topic_names_.find(id);
  return found == topic_names_.end() ? nullptr : topic(found->second);
}

const SettingValues& Image::broker_settings(NodeId broker) const {
  const auto found = broker_settings_.find(broker);
  return found == broker_settings_.end() ? no_settings_ : found->second;
}

ProducerId Image::producers_at_deletion(std::string_view name) const {
  const auto found = producers_at_deletion_.find(group_of_name(name));
  return found == producers_at_deletion_.end() ? ProducerId{0} : found->second;
}

bool Image::has_granted(const Uuid& request) const {
  return std::ranges::find(granted_, request) != granted_.end();
}

std::vector<MetadataRecord> Image::snapshot() const {
  std::vector<MetadataRecord> records;
  for (const auto& [id, broker] : brokers_) {
    records.emplace_back(static_cast<const BrokerRegistered&>(broker));
    if (!broker.is_live()) records.emplace_back(BrokerStatusChanged{id, broker.status});
  }
  records.emplace_back(BrokerUnregistered{.next_epoch = next_broker_epoch_});
  add_records_of(access_, records);
  for (const auto& [broker, values] : broker_settings_) {
    records.emplace_back(BrokerSettingsReplaced{broker, as_list(values)});
  }
  for (const auto& [name, topic] : topics_) add_records_of(topic, records);
  records.emplace_back(ProducerIdsReserved{.first = {0}, .end = next_producer_id_});
  for (const auto& [group, next_producer_id] : producers_at_deletion_) {
    records.emplace_back(DeletionRemembered{group, next_producer_id});
  }
  for (const Uuid& request : granted_) records.emplace_back(RequestGranted{request});
  return records;
}

void Image::apply(const MetadataRecord& record) {
  std::visit([this](const auto& content) { change(content); }, record);
}

void Image::change(const BrokerRegistered& record) {
  brokers_[record.id] = {record, BrokerStatus::live};
  next_broker_epoch_ = std::max(next_broker_epoch_, record.epoch.next());
}

void Image::change(const BrokerStatusChanged& record) {
  const auto broker = brokers_.find(record.id);
  invariant(broker != brokers_.end(), "a record names a broker that has registered");
  broker->second.status = record.status;
}

void Image::change(const BrokerUnregistered& record) {
  brokers_.erase(record.id);
  if (record.id.known()) broker_settings_.erase(record.id);
  next_broker_epoch_ = std::max(next_broker_epoch_, record.next_epoch);
}

void Image::change(const TopicCreated& record) {
  invariant(!topics_.contains(record.name), "a topic's name is its own");
  topics_[record.name] = {
      .id = record.topic, .name = record.name, .inherited_producers = record.inherited_producers};
  topic_names_[record.topic] = record.name;
}

void Image::change(const TopicDeleted& record) {
  const TopicImage& topic = existing(record.topic);
  partition_count_ -= topic.partitions.size();
  producers_at_deletion_[group_of_name(topic.name)] = next_producer_id_;
  topics_.erase(topic_names_.extract(record.topic).mapped());
}

void Image::change(const PartitionChanged& record) {
  std::vector<PartitionState>& partitions = existing(record.topic).partitions;
  invariant(record.index >= 0 && record.index <= std::ssize(partitions), "partitions have no gaps");
  if (record.index == std::ssize(partitions)) {
    partitions.emplace_back();
    ++partition_count_;
  }
  PartitionState& state = partitions[record.index];
  invariant(record.state.leader_epoch >= state.leader_epoch, "a leader epoch never falls");
  state = record.state;
}

void Image::change(const TopicSettingsReplaced& record) {
  existing(record.topic).settings = by_name(record.values);
}

void Image::change(const BrokerSettingsReplaced& record) {
  broker_settings_[record.broker] = by_name(record.values);
}

void Image::change(const ProducerIdsReserved& record) {
  invariant(record.first >= next_producer_id_, "no producer id is reserved twice");
  next_producer_id_ = record.end;
}

void Image::change(const RequestGranted& record) {
  granted_.push_back(record.request);
  if (granted_.size() > requests_remembered) granted_.pop_front();
}

void Image::change(const DeletionRemembered& record) {
  producers_at_deletion_[record.name_group] = record.next_producer_id;
}

TopicImage& Image::existing(const TopicId& id) {
  const auto name = topic_names_.find(id);
  invariant(name != topic_names_.end(), "a record names a topic that exists");
  return topics_.find(name->second)->second;
}

}  // namespace reprise
