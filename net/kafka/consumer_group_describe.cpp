#include <algorithm>
#include <set>

#include "core/group/consumer_group.hpp"
#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using ConsumerGroupsDescribed = wire::ConsumerGroupDescribeResponse;

ConsumerGroupsDescribed::Assignment with_topic_names(const PartitionSet& partitions,
                                                     const Image& image) {
  std::vector<ConsumerGroupsDescribed::Topic> topics;
  for (const auto& [id, index] : partitions) {
    if (topics.empty() || topics.back().id != id) {
      const TopicImage* topic = image.topic(id);
      if (topic == nullptr) continue;
      topics.push_back({.id = id, .name = topic->name});
    }
    topics.back().partitions.push_back(index);
  }
  return {std::move(topics)};
}

ConsumerGroupsDescribed::Member describe_consumer(const std::string& id,
                                                  const ConsumerMember& member,
                                                  const Image& image) {
  using Type = ConsumerGroupsDescribed::MemberType;
  // What it has yet to give up is still its own.
  PartitionSet owned = partitions_of(member.holdings.assigned);
  owned.merge(partitions_of(member.holdings.revoked));
  const MemberProfile& profile = member.profile;
  return {.id = id,
          .instance_id = profile.instance_id,
          .rack = profile.rack,
          .epoch = member.holdings.epoch,
          .client_id = profile.client_id,
          .client_host = profile.client_host,
          .topics = profile.topics,
          .pattern = profile.pattern,
          .assignment = with_topic_names(owned, image),
          .target = with_topic_names(member.target, image),
          .type = member.is_classic() ? Type::classic : Type::consumer};
}

ConsumerGroupsDescribed::Group describe_consumers(const ConsumerGroup& group, const Image& image) {
  const ConsumerRoster::Contents& contents = group.roster().contents();
  ConsumerGroupsDescribed::Group described{.id = group.id(),
                                           .state = std::string{group.state_name()},
                                           .epoch = contents.epoch,
                                           .assignment_epoch = contents.assignment_epoch,
                                           .assignor = std::string{group.assignor()}};
  described.members.reserve(contents.members.size());
  for (const auto& [id, member] : contents.members) {
    described.members.push_back(describe_consumer(id, member, image));
  }
  return described;
}

bool may_know_its_topics(const Context& context, const ConsumerGroupsDescribed::Group& group) {
  const auto is_visible = [&](const auto& topic) {
    return may(context, Operation::describe, a_topic(topic.name));
  };
  return std::ranges::all_of(group.members, [&](const ConsumerGroupsDescribed::Member& member) {
    return std::ranges::all_of(member.assignment.topics, is_visible) &&
           std::ranges::all_of(member.target.topics, is_visible);
  });
}

// Clients take group_id_not_found as the sign to try DescribeGroups.
Result<ConsumerGroupsDescribed::Group> describe_consumer_group(const Context& context,
                                                               const std::string& id) {
  TRY(permit(context, Operation::describe, a_group(id)));
  Groups& groups = context.broker.groups();
  TRY(check_consumer_protocol(groups.host().settings));
  if (id.empty()) return Error{ErrorCode::invalid_group_id, "the group id is empty"};
  return groups.visit(
      id, Groups::Intent::look,
      [&](Group* group, GroupStep& /*step*/) -> Result<ConsumerGroupsDescribed::Group> {
        if (group == nullptr || group->kind() != GroupKind::consumer) {
          return no_such_consumer_group(id, group);
        }
        return describe_consumers(static_cast<ConsumerGroup&>(*group), groups.host().image);
      });
}

}  // namespace

wire::ConsumerGroupDescribeResponse handle(const Context& context,
                                           const wire::ConsumerGroupDescribeRequest& request) {
  wire::ConsumerGroupDescribeResponse response;
  // A short request must not make an endless answer.
  std::set<std::string_view> seen;
  for (const std::string& id : request.group_ids) {
    if (!seen.insert(id).second) continue;
    auto group = describe_consumer_group(context, id);
    if (group && !may_know_its_topics(context, *group)) {
      group = Error{ErrorCode::topic_authorization_failed,
                    "the group reads a topic that the client may not describe"};
    }
    if (!group) {
      response.groups.push_back(
          {.error = group.code(), .error_message = group.error().message, .id = id});
      continue;
    }
    if (request.include_authorized_operations) {
      group->authorized_operations = permitted_operations(context, a_group(id));
    }
    response.groups.push_back(std::move(group).value());
  }
  return response;
}

}  // namespace reprise::kafka
