// A group's offsets, into requests and out of responses.
#pragma once

#include "net/client/group.hpp"
#include "net/client/metadata.hpp"
#include "net/client/session.hpp"
#include "net/wire/offset_fetch.hpp"

namespace reprise::client {

// Fills in an OffsetCommit or a TxnOffsetCommit. Returns the newest version that can carry it.
template <class Request>
Version fill_commit(Request& request, const GroupOffsets& offsets, const GroupMember& member) {
  request.group_id = member.group_id;
  request.generation = member.generation;
  request.member_id = member.member_id;
  request.instance_id = member.instance_id;
  Version newest = any_version;
  for (const auto& [partition, committed] : offsets) {
    if (!committed.topic_id.known()) newest = Request::Topic::first_with_ids - 1;
    entry_for(request.topics, partition.topic, committed.topic_id)
        .partitions.push_back(
            {partition.partition, committed.offset, committed.leader_epoch, committed.metadata});
  }
  return newest;
}

constexpr Version newest_offset_fetch_by_name = wire::OffsetFetchRequest::Topic::first_with_ids - 1;

// With no topics, for all of them.
inline wire::OffsetFetchRequest offsets_question(
    const GroupMember& member,
    const std::optional<std::vector<wire::OffsetFetchRequest::Topic>>& topics, bool stable) {
  wire::OffsetFetchRequest::Group group{member.group_id, std::nullopt, member.generation, topics};
  if (!member.member_id.empty()) group.member_id = member.member_id;
  return {member.group_id, topics, {std::move(group)}, stable};
}

// Older versions answer for one group, and newer ones for a list.
inline wire::OffsetFetchResponse::Group sole_group(const wire::OffsetFetchResponse& response) {
  if (!response.groups.empty()) return response.groups.front();
  return {.topics = response.topics, .error = response.error};
}

inline CommittedOffset offset_in(const wire::OffsetFetchResponse::Partition& answer, TopicId id) {
  return {answer.offset, answer.leader_epoch, answer.metadata.value_or(""), id};
}

// Of a response that names its topics. Partitions with no offset are left out.
inline GroupOffsets offsets_in(const wire::OffsetFetchResponse& response) {
  GroupOffsets offsets;
  for (const auto& topic : sole_group(response).topics) {
    for (const auto& answer : topic.partitions) {
      if (answer.offset.known()) offsets[{topic.name, answer.index}] = offset_in(answer, topic.id);
    }
  }
  return offsets;
}

}  // namespace reprise::client
