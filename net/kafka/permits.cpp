#include "net/kafka/permits.hpp"

#include "core/base/text.hpp"

namespace reprise::kafka {
namespace {

ErrorCode refusal_for(ResourceKind kind) {
  switch (kind) {
    case ResourceKind::topic:
      return ErrorCode::topic_authorization_failed;
    case ResourceKind::group:
      return ErrorCode::group_authorization_failed;
    case ResourceKind::transactional_id:
      return ErrorCode::transactional_id_authorization_failed;
    default:
      return ErrorCode::cluster_authorization_failed;
  }
}

std::vector<Operation> operations_on(ResourceKind kind) {
  using enum Operation;
  switch (kind) {
    case ResourceKind::topic:
      return {read, write, create, remove, alter, describe, describe_configs, alter_configs};
    case ResourceKind::group:
      return {read, remove, describe, describe_configs, alter_configs};
    default:
      return {create,           alter,         describe,        cluster_action,
              describe_configs, alter_configs, idempotent_write};
  }
}

}  // namespace

bool may(const Context& context, Operation operation, const Resource& resource) {
  return access::allows(context.broker.settings().access, context.broker.image(),
                        {context.principal, context.client_host}, operation, resource);
}

bool may_use_some(const Context& context, Operation operation, ResourceKind kind) {
  return access::allows_some(context.broker.settings().access, context.broker.image(),
                             {context.principal, context.client_host}, operation, kind);
}

// The message leaves out the resource's name, which a client that asked by id may not know.
Result<void> permit(const Context& context, Operation operation, const Resource& resource) {
  if (may(context, operation, resource)) return {};
  const std::string kind = lower_case(name_of(resource.type));
  context.env.log.info("denied {} on {} {} to {} at {}", name_of(operation), kind,
                       quote(resource.name), quote(context.principal), context.client_host);
  return fail(refusal_for(resource.type), "{} needs {} on the {}", quote(context.principal),
              name_of(operation), kind);
}

Result<void> permit(const Context& context, Operation operation, const TopicId& topic) {
  if (!context.broker.settings().access.is_enforced) return {};
  const TopicImage* found = context.broker.image().topic(topic);
  if (found != nullptr) return permit(context, operation, a_topic(found->name));
  return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(topic));
}

Result<void> permit_creation(const Context& context, std::string_view topic) {
  if (may(context, Operation::create, the_cluster)) return {};
  return permit(context, Operation::create, a_topic(topic));
}

std::int32_t permitted_operations(const Context& context, const Resource& resource) {
  std::int32_t bits = 0;
  for (const Operation operation : operations_on(resource.type)) {
    if (may(context, operation, resource)) bits |= 1 << static_cast<int>(operation);
  }
  return bits;
}

std::int32_t permitted_cluster_operations(const Context& context) {
  if (!may(context, Operation::describe, the_cluster)) return 0;
  return permitted_operations(context, the_cluster);
}

}  // namespace reprise::kafka
