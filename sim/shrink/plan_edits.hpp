// Takes a part out of a plan, with whatever refers to it, and renumbers what comes after it.
#pragma once

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

Plan without_faults(Plan plan, std::size_t first, std::size_t count);
// `kind` is producer, consumer or pipeline.
Plan without_client(Plan plan, Target::Kind kind, std::int64_t index);
Plan without_topic(Plan plan, const std::string& name);
Plan without_node(Plan plan, std::int64_t id);
// Faults that were aimed at a partition that is gone strike the last one that is left.
Plan with_partitions(Plan plan, const std::string& topic, std::int64_t partitions);
Plan ending_at(Plan plan, Duration end);

}  // namespace reprise::sim
