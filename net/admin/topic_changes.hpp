#pragma once

#include <string>
#include <vector>

#include "net/admin/offset_reset.hpp"
#include "net/admin/topics.hpp"
#include "net/wire/create_topics.hpp"

namespace reprise::admin {

Result<void> create_topic(Cluster& cluster, const wire::CreateTopicsRequest::Topic& topic);
// To so many partitions in all.
Result<void> grow_topic(Cluster& cluster, const std::string& name, std::int32_t count);
// This very one, and not a later one of its name.
Result<void> delete_topic(Cluster& cluster, const TopicView& topic);

// Until the topic has at least so many partitions, and their leaders answer, it fails with an error
// that may pass.
Result<void> check_is_served(Cluster& cluster, const std::string& name, std::int64_t partitions);

// From each partition's start to its new one. Changes nothing.
Result<std::vector<OffsetChange>> plan_trim(Cluster& cluster, const TopicChoice& topic,
                                            ResetTarget before);
Result<void> apply_trim(Cluster& cluster, const std::vector<OffsetChange>& plan);

}  // namespace reprise::admin
