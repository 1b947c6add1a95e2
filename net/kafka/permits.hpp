// What the client of a request may do. A handler asks before it looks at anything, so that a
// refusal does not tell what exists.
#pragma once

#include "core/access/authorizer.hpp"
#include "net/kafka/context.hpp"

namespace reprise::kafka {

using access::Resource;

inline constexpr Resource the_cluster{};
constexpr Resource a_topic(std::string_view name) {
  return {ResourceKind::topic, name};
}
constexpr Resource a_group(std::string_view id) {
  return {ResourceKind::group, id};
}
constexpr Resource a_transactional_id(std::string_view id) {
  return {ResourceKind::transactional_id, id};
}

// For leaving things out of a list, or for trying another way.
bool may(const Context& context, Operation operation, const Resource& resource);
bool may_use_some(const Context& context, Operation operation, ResourceKind kind);

// Fails with the code for that kind of resource, and logs the refusal.
Result<void> permit(const Context& context, Operation operation, const Resource& resource);
// An unknown id is unknown_topic_id.
Result<void> permit(const Context& context, Operation operation, const TopicId& topic);
Result<void> permit_creation(const Context& context, std::string_view topic);

// All that the client may do to it, with a bit for each Operation.
std::int32_t permitted_operations(const Context& context, const Resource& resource);
// None for a client that may not describe the cluster.
std::int32_t permitted_cluster_operations(const Context& context);

}  // namespace reprise::kafka
