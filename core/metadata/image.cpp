#include "core/metadata/image.hpp"

#include <algorithm>

#include "core/base/crc32c.hpp"

namespace reprise {
namespace {

SettingValues by_name(const std::vector<SettingValue>& list) {
  SettingValues values;
  for (const SettingValue& setting : list) values[setting.name] = setting.value;
  return values;
}

}  // namespace

const Endpoint* BrokerImage::endpoint(std::string_view listener) const {
  const auto found = std::ranges::find(endpoints, listener, &Endpoint::listener);
  return found == endpoints.end() ? nullptr : &*found;
}

const PartitionState* TopicImage::partition(std::int32_t index) const {
  return index >= 0 && index < std::ssize(partitions) ? &partitions[index] : nullptr;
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

void Image::apply(const MetadataRecord& record) {
  std::visit([this](const auto& content) { change(content); }, record);
}

void Image::change(const BrokerRegistered& record) {
  brokers_[record.id] = {record.id, record.endpoints, record.rack};
}

void Image::change(const TopicCreated& record) {
  invariant(!topics_.contains(record.name), "a topic's name is its own");
  topics_[record.name] = {.id = record.topic,
                          .name = record.name,
                          .inherited_producers = producers_at_deletion(record.name)};
  topic_names_[record.topic] = record.name;
}

void Image::change(const TopicDeleted& record) {
  const TopicImage& topic = existing(record.topic);
  partition_count_ -= topic.partitions.size();
  producers_at_deletion(topic.name) = next_producer_id_;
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

ProducerId& Image::producers_at_deletion(std::string_view name) {
  return producers_at_deletion_[crc32c(name) % producers_at_deletion_.size()];
}

TopicImage& Image::existing(const TopicId& id) {
  const auto name = topic_names_.find(id);
  invariant(name != topic_names_.end(), "a record names a topic that exists");
  return topics_.find(name->second)->second;
}

}  // namespace reprise
