// The partitions that a group's member holds, as either request to describe groups tells them.
#pragma once

#include <vector>

#include "net/wire/consumer_group_describe.hpp"
#include "net/wire/describe_groups.hpp"

namespace reprise::client {

std::vector<TopicPartition> assignment_of(
    const wire::ConsumerGroupDescribeResponse::Member& member);

// Only consumers are known to be assigned partitions.
std::vector<TopicPartition> assignment_of(const wire::DescribeGroupsResponse::Member& member,
                                          const wire::DescribeGroupsResponse::Group& group);

}  // namespace reprise::client
