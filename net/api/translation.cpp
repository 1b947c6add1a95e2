#include "net/api/translation.hpp"

namespace reprise::inline v1 {
namespace {

std::optional<std::string> copy_out(const std::optional<Bytes>& bytes) {
  return bytes ? std::optional<std::string>{bytes->view()} : std::nullopt;
}

}  // namespace

ClientError outer(const Error& error) {
  return {static_cast<std::int16_t>(error.code), std::string{name_of(error.code)}, error.message,
          is_retriable(error.code)};
}

Expected<> outer(const Result<void>& result) {
  return result ? Expected<>{} : outer(result.error());
}

Partition outer(const TopicPartition& partition) {
  return {partition.topic, partition.partition};
}

std::vector<Partition> outer(const std::vector<TopicPartition>& partitions) {
  std::vector<Partition> converted;
  converted.reserve(partitions.size());
  for (const TopicPartition& partition : partitions) converted.push_back(outer(partition));
  return converted;
}

Offsets outer(const client::GroupOffsets& offsets) {
  Offsets converted;
  for (const auto& [partition, next] : offsets) {
    converted[outer(partition)] = {next.offset.value, next.leader_epoch.value, next.metadata};
  }
  return converted;
}

ConsumerRecord outer(const TopicPartition& partition, const Record& record) {
  ConsumerRecord converted{outer(partition), record.offset.value, record.timestamp.value,
                           copy_out(record.key), copy_out(record.value)};
  for (const auto& [name, value] : record.headers) {
    converted.headers.push_back({std::string{name.view()}, copy_out(value)});
  }
  return converted;
}

TopicPartition inner(const Partition& partition) {
  return {partition.topic, partition.index};
}

std::vector<TopicPartition> inner(const std::vector<Partition>& partitions) {
  std::vector<TopicPartition> converted;
  converted.reserve(partitions.size());
  for (const Partition& partition : partitions) converted.push_back(inner(partition));
  return converted;
}

client::GroupOffsets inner(const Offsets& offsets) {
  client::GroupOffsets converted;
  for (const auto& [partition, next] : offsets) {
    converted[inner(partition)] = {{next.offset}, {next.leader_epoch}, next.metadata};
  }
  return converted;
}

SettingValues settings_from(const Context& context, const Properties& properties) {
  SettingValues values{properties.begin(), properties.end()};
  values.insert(context.defaults().begin(), context.defaults().end());
  return values;
}

}  // namespace reprise::inline v1
