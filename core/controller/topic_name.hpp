#pragma once

#include <string_view>

#include "core/base/result.hpp"

namespace reprise {

inline constexpr std::string_view offsets_topic = "__consumer_offsets";
inline constexpr std::string_view transactions_topic = "__transaction_state";

constexpr bool is_internal_topic(std::string_view name) {
  return name == offsets_topic || name == transactions_topic;
}

// Kafka's rule, which also makes the name safe as part of a path. Else invalid_topic_exception.
Result<void> check_topic_name(std::string_view name);

}  // namespace reprise
