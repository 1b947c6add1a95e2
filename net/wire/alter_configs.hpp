#pragma once

#include "net/wire/api.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::wire {

struct AlterConfigsResponse {
  std::int32_t throttle_time_ms = 0;
  std::vector<AlteredResource> resources;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(resources);
  }
};

struct AlterConfigsRequest {
  static constexpr Api api{
      .key = 33, .name = "AlterConfigs", .versions = {0, 2}, .flexible_from = 2};
  using Response = AlterConfigsResponse;

  struct Resource {
    ResourceType type = ResourceType::unknown;
    std::string name;
    // These replace all that the resource had.
    std::vector<ConfigValue> configs;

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
