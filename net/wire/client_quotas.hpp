#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

inline constexpr std::string_view user_entity = "user";
inline constexpr std::string_view client_entity = "client-id";
inline constexpr std::string_view producer_byte_rate = "producer_byte_rate";
inline constexpr std::string_view consumer_byte_rate = "consumer_byte_rate";

struct EntityPart {
  std::string type;
  std::optional<std::string> name;  // Null: the default.

  void fields(auto& f) {
    f(type);
    f(name);
  }
};

struct DescribeClientQuotasResponse {
  struct Value {
    std::string key;
    double value = 0;

    void fields(auto& f) {
      f(key);
      f(value);
    }
  };

  struct Entry {
    std::vector<EntityPart> entity;
    std::vector<Value> values;

    void fields(auto& f) {
      f(entity);
      f(values);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::vector<Entry>> entries;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(entries);
  }
};

struct DescribeClientQuotasRequest {
  static constexpr Api api{
      .key = 48, .name = "DescribeClientQuotas", .versions = {0, 1}, .flexible_from = 1};
  using Response = DescribeClientQuotasResponse;

  enum class Match : std::int8_t { by_name = 0, the_default = 1, any = 2 };

  struct Condition {
    std::string type;
    Match match = Match::any;
    std::optional<std::string> name;

    void fields(auto& f) {
      f(type);
      f(match);
      f(name);
    }
  };

  std::vector<Condition> conditions;
  // Leaves out the entities that have a part which no condition speaks of.
  bool is_strict = false;

  void fields(auto& f) {
    f(conditions);
    f(is_strict);
  }
};

struct AlterClientQuotasResponse {
  struct Outcome {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<EntityPart> entity;

    void fields(auto& f) {
      f(error);
      f(error_message);
      f(entity);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> outcomes;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(outcomes);
  }
};

struct AlterClientQuotasRequest {
  static constexpr Api api{
      .key = 49, .name = "AlterClientQuotas", .versions = {0, 1}, .flexible_from = 1};
  using Response = AlterClientQuotasResponse;

  struct Edit {
    std::string key;
    double value = 0;
    bool removes = false;

    void fields(auto& f) {
      f(key);
      f(value);
      f(removes);
    }
  };

  struct Entry {
    std::vector<EntityPart> entity;
    std::vector<Edit> edits;

    void fields(auto& f) {
      f(entity);
      f(edits);
    }
  };

  std::vector<Entry> entries;
  bool validate_only = false;

  void fields(auto& f) {
    f(entries);
    f(validate_only);
  }
};

}  // namespace reprise::wire
