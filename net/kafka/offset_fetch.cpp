#include <set>

#include "core/env/scope.hpp"
#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using AskedGroup = wire::OffsetFetchRequest::Group;
using AskedOffsets = std::vector<wire::OffsetFetchRequest::Topic>;
using GroupAnswer = wire::OffsetFetchResponse::Group;
using OffsetAnswer = wire::OffsetFetchResponse::Partition;

OffsetAnswer no_offset(std::int32_t index, ErrorCode error = ErrorCode::none) {
  return {.index = index, .metadata = "", .error = error};
}

OffsetAnswer offset_answer(std::int32_t index, const Result<Bookmark>& found) {
  if (!found) return no_offset(index, found.code());
  return {index, found->offset, found->leader_epoch, found->metadata};
}

// One for each topic, which is none if there is no such topic.
std::vector<TopicId> ids_of_asked(const Image& image, const AskedOffsets& asked, bool by_id) {
  std::vector<TopicId> ids;
  ids.reserve(asked.size());
  for (const auto& topic : asked) {
    const TopicImage* found = by_id ? image.topic(topic.id) : image.topic(topic.name);
    ids.push_back(found != nullptr ? found->id : TopicId{});
  }
  return ids;
}

Result<FetchedOffsets> fetch_if_permitted(const Context& context, const std::string& group,
                                          const OffsetQuery& query) {
  TRY(permit(context, Operation::describe, a_group(group)));
  return context.broker.groups().fetch(group, query);
}

ErrorCode objection_to_fetching(const Context& context,
                                const wire::OffsetFetchRequest::Topic& topic, const TopicId& found,
                                bool by_id) {
  if (!by_id) return permit(context, Operation::describe, a_topic(topic.name)).code();
  return found.known() ? permit(context, Operation::describe, found).code()
                       : ErrorCode::unknown_topic_id;
}

GroupAnswer fetch_all_offsets(const Context& context, const std::string& id,
                              const OffsetQuery& query) {
  Groups& groups = context.broker.groups();
  const Result<FetchedOffsets> fetched = fetch_if_permitted(context, id, query);
  GroupAnswer answer{.group_id = id, .error = fetched.code()};
  if (!fetched) return answer;
  for (const auto& [partition, found] : *fetched) {
    const TopicImage* topic = groups.host().image.topic(partition.topic);
    if (topic == nullptr || !may(context, Operation::describe, a_topic(topic->name))) continue;
    if (answer.topics.empty() || answer.topics.back().id != topic->id) {
      answer.topics.push_back({topic->name, topic->id});
    }
    answer.topics.back().partitions.push_back(offset_answer(partition.index, found));
  }
  return answer;
}

GroupAnswer fetch_asked_offsets(const Context& context, const AskedGroup& group,
                                OffsetQuery query) {
  Groups& groups = context.broker.groups();
  const AskedOffsets& asked = *group.topics;
  const bool by_id = context.version >= wire::OffsetFetchRequest::Topic::first_with_ids;
  const std::vector<TopicId> ids = ids_of_asked(groups.host().image, asked, by_id);
  query.partitions.emplace();
  for (std::size_t i = 0; i < asked.size(); ++i) {
    for (const std::int32_t index : asked[i].partitions) {
      query.partitions->push_back({ids[i], index});
    }
  }

  const Result<FetchedOffsets> fetched = fetch_if_permitted(context, group.group_id, query);
  GroupAnswer answer{.group_id = group.group_id, .error = fetched.code()};
  const bool has_room_for_an_error = context.version >= 2;
  if (!fetched && has_room_for_an_error) return answer;

  // An offset is told once, so that a short request cannot ask for an endless response.
  std::set<PartitionId> told;
  answer.topics.reserve(asked.size());
  for (std::size_t i = 0; i < asked.size(); ++i) {
    answer.topics.push_back({asked[i].name, asked[i].id});
    std::vector<OffsetAnswer>& partitions = answer.topics.back().partitions;
    const ErrorCode error =
        fetched ? objection_to_fetching(context, asked[i], ids[i], by_id) : fetched.code();
    for (const std::int32_t index : asked[i].partitions) {
      const PartitionId partition{ids[i], index};
      if (error != ErrorCode::none || !fetched->contains(partition)) {
        partitions.push_back(no_offset(index, error));
      } else if (told.insert(partition).second) {
        partitions.push_back(offset_answer(index, fetched->at(partition)));
      }
    }
  }
  return answer;
}

GroupAnswer fetch_offsets(const Context& context, const AskedGroup& group, bool requires_stable) {
  OffsetQuery query{.member_id = group.member_id,
                    .member_epoch = group.member_epoch,
                    .requires_stable = requires_stable};
  if (group.topics) return fetch_asked_offsets(context, group, std::move(query));
  return fetch_all_offsets(context, group.group_id, query);
}

}  // namespace

wire::OffsetFetchResponse handle(const Context& context, const wire::OffsetFetchRequest& request) {
  if (context.version < 8) {
    const AskedGroup group{.group_id = request.group_id, .topics = request.topics};
    GroupAnswer answer = fetch_offsets(context, group, request.require_stable);
    return {.topics = std::move(answer.topics), .error = answer.error};
  }

  wire::OffsetFetchResponse response;
  response.groups.resize(request.groups.size());
  std::set<std::string_view> seen;
  const auto answer_one = [&](std::size_t i) -> Result<void> {
    const AskedGroup& group = request.groups[i];
    if (seen.insert(group.group_id).second) {
      response.groups[i] = fetch_offsets(context, group, request.require_stable);
    } else {
      response.groups[i] = {.group_id = group.group_id, .error = ErrorCode::invalid_request};
    }
    return {};
  };
  run_concurrently(context.env, request.groups.size(), answer_one).value();
  return response;
}

}  // namespace reprise::kafka
