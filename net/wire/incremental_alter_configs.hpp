#pragma once

#include "net/wire/api.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::wire {

struct IncrementalAlterConfigsResponse {
  std::int32_t throttle_time_ms = 0;
  std::vector<AlteredResource> resources;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(resources);
  }
};

struct IncrementalAlterConfigsRequest {
  static constexpr Api api{
      .key = 44, .name = "IncrementalAlterConfigs", .versions = {0, 1}, .flexible_from = 1};
  using Response = IncrementalAlterConfigsResponse;

  enum class Operation : std::int8_t { set = 0, remove = 1, append = 2, subtract = 3 };

  struct Config {
    std::string name;
    Operation operation = Operation::set;
    std::optional<std::string> value;

    void fields(auto& f) {
      f(name);
      f(operation);
      f(value);
    }
  };

  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;
    std::vector<Config> configs;

    void fields(auto& f) {
      f(type);
      f(name);
      f(configs);
    }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  void fields(auto& f) {
    f(resources);
    f(validate_only);
  }
};

}  // namespace reprise::wire
