#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/cluster/plan.hpp"
#include "sim/scenario/section.hpp"

namespace reprise::sim {

// "orders-0", which has to be one of the plan's, or of an internal topic.
Result<TopicPartition> parse_partition(std::string_view text, const Plan& plan);

// Each returns nothing if its key is missing or wrong.
std::optional<Target> read_target(const Section& section, std::string_view key, const Plan& plan);
std::vector<Target> read_targets(const Section& section, std::string_view key, const Plan& plan);
std::vector<std::vector<Target>> read_groups(const Section& section, std::string_view key,
                                             const Plan& plan);
// [2, 3, 4]
std::vector<std::int64_t> read_broker_ids(const Section& section, std::string_view key,
                                          const Plan& plan);

}  // namespace reprise::sim
