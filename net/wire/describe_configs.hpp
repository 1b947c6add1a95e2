#pragma once

#include "net/wire/api.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::wire {

struct DescribeConfigsResponse {
  struct Synonym {
    std::string name;
    std::optional<std::string> value;
    ConfigSource source = ConfigSource::unknown;

    void fields(auto& f) {
      f(name);
      f(value);
      f(source);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    ConfigSource source = ConfigSource::not_given;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    ConfigType type = ConfigType::unknown;
    std::optional<std::string> documentation;

    void fields(auto& f) {
      f(name);
      f(value);
      f(read_only);
      f(source);
      f(is_sensitive);
      f(synonyms);
      f(type, since(3));
      f(documentation, since(3));
    }
  };

  struct Resource {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    ResourceType type = ResourceType::unknown;
    std::string name;
    std::vector<Config> configs;

    void fields(auto& f) {
      f(error);
      f(error_message);
      f(type);
      f(name);
      f(configs);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Resource> resources;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(resources);
  }
};

struct DescribeConfigsRequest {
  static constexpr Api api{
      .key = 32, .name = "DescribeConfigs", .versions = {1, 4}, .flexible_from = 4};
  using Response = DescribeConfigsResponse;

  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;
    // Null or empty asks for all of them.
    std::optional<std::vector<std::string>> keys;

    void fields(auto& f) {
      f(type);
      f(name);
      f(keys);
    }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;

  void fields(auto& f) {
    f(resources);
    f(include_synonyms);
    f(include_documentation, since(3));
  }
};

}  // namespace reprise::wire
