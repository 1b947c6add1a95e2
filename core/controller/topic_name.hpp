#pragma once

#include <string_view>

#include "core/base/result.hpp"

namespace reprise {

// Kafka's rule, which also makes the name safe as part of a path. Else invalid_topic_exception.
Result<void> check_topic_name(std::string_view name);

}  // namespace reprise
