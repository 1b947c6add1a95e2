#pragma once

#include <string>

#include "core/record/records.hpp"
#include "net/client/brokers.hpp"

namespace reprise::client {

struct NewTopic {
  std::string name;
  std::int32_t partitions = -1;  // -1 leaves either to the broker.
  std::int16_t replicas = -1;
  SettingValues config;
};

// An operator's requests. It belongs to tasks. Each call is one attempt, on fresh metadata: after
// an error that is_retriable(), the request may have had its effect, or have it yet.
class Admin {
 public:
  Admin(const Env& env, const ClientSettings& settings);

  Result<TopicId> create_topic(const NewTopic& topic);
  Result<void> delete_topic(const std::string& name, TopicId id);
  Result<TopicLayout> describe_topic(const std::string& name);
  // To `count` in all.
  Result<void> create_partitions(const std::string& topic, std::int32_t count);
  // The topic's other settings stay as they are.
  Result<void> set_topic_config(const std::string& topic, const SettingValues& config);

  // Returns the partition's new start.
  Result<Offset> delete_records(const TopicPartition& partition, Offset below);
  Result<Offset> earliest_offset(const TopicPartition& partition);
  Result<Offset> latest_offset(const TopicPartition& partition);
  // The first record at or after `time`. Its offset is unknown if there is none.
  Result<TimedOffset> offset_for_time(const TopicPartition& partition, Timestamp time);

 private:
  template <class Request>
  Result<typename Request::Response> ask_controller(const Request& request);

  Brokers brokers_;
  std::int32_t timeout_ms_;
};

}  // namespace reprise::client
