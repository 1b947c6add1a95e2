#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

enum class ResourceType : std::int8_t {
  unknown = 0,
  topic = 2,
  broker = 4,
  broker_logger = 8,
  client_metrics = 16,
  group = 32,
};

enum class ConfigSource : std::int8_t {
  not_given = -1,
  unknown = 0,
  dynamic_topic = 1,
  dynamic_broker = 2,
  dynamic_default_broker = 3,
  static_broker = 4,
  default_value = 5,
};

enum class ConfigType : std::int8_t {
  unknown = 0,
  boolean = 1,
  string = 2,
  int32 = 3,
  int16 = 4,
  int64 = 5,
  float64 = 6,
  list = 7,
  class_name = 8,
  password = 9,
};

struct ConfigValue {
  std::string name;
  std::optional<std::string> value;

  void fields(auto& f) {
    f(name);
    f(value);
  }
};

// The outcome of either kind of alteration.
struct AlteredResource {
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  ResourceType type = ResourceType::unknown;
  std::string name;

  void fields(auto& f) {
    f(error);
    f(error_message);
    f(type);
    f(name);
  }
};

}  // namespace reprise::wire
