#pragma once

#include "net/wire/api.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::wire {

struct CreateTopicsResponse {
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    ConfigSource source = ConfigSource::not_given;
    bool is_sensitive = false;

    void fields(auto& f) {
      f(name);
      f(value);
      f(read_only);
      f(source);
      f(is_sensitive);
    }
  };

  struct Topic {
    std::string name;
    TopicId id;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::optional<ErrorCode> config_error;
    std::int32_t partition_count = -1;
    std::int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs;

    void fields(auto& f) {
      f(name);
      f(id, since(7));
      f(error);
      f(error_message);
      f(config_error, tagged(0, 5));
      f(partition_count, since(5));
      f(replication_factor, since(5));
      f(configs, since(5));
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
  }
};

struct CreateTopicsRequest {
  static constexpr Api api{
      .key = 19, .name = "CreateTopics", .versions = {2, 7}, .flexible_from = 5};
  using Response = CreateTopicsResponse;

  struct Assignment {
    std::int32_t partition = 0;
    std::vector<NodeId> replicas;

    void fields(auto& f) {
      f(partition);
      f(replicas);
    }
  };

  struct Topic {
    std::string name;
    // -1 leaves either to the assignments, or else to the broker.
    std::int32_t partition_count = -1;
    std::int16_t replication_factor = -1;
    std::vector<Assignment> assignments;
    std::vector<ConfigValue> configs;

    void fields(auto& f) {
      f(name);
      f(partition_count);
      f(replication_factor);
      f(assignments);
      f(configs);
    }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 60'000;
  bool validate_only = false;

  void fields(auto& f) {
    f(topics);
    f(timeout_ms);
    f(validate_only);
  }
};

}  // namespace reprise::wire
