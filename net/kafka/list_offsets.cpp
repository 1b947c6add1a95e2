#include "net/kafka/handlers.hpp"
#include "net/kafka/leader_finder.hpp"

namespace reprise::kafka {
namespace {

using wire::ListOffsetsRequest;
using ListedOffset = wire::ListOffsetsResponse::Partition;

bool version_can_ask(Version version, Timestamp question) {
  if (question == ListOffsetsRequest::max_timestamp) return version >= 7;
  if (question == ListOffsetsRequest::earliest_local) return version >= 8;
  if (question == ListOffsetsRequest::latest_tiered) return version >= 9;
  if (question == ListOffsetsRequest::earliest_pending_upload) return version >= 11;
  return question >= ListOffsetsRequest::earliest;
}

// With no transactions, the high watermark is the last stable offset too. With no tiered storage,
// the whole log is local.
Result<std::optional<TimedOffset>> offset_for(const Replica& replica, Timestamp question) {
  if (question.known()) return replica.find_time(question);
  if (question == ListOffsetsRequest::max_timestamp) return replica.find_max_timestamp();
  if (question == ListOffsetsRequest::latest)
    return TimedOffset{.offset = replica.high_watermark()};
  if (question == ListOffsetsRequest::earliest || question == ListOffsetsRequest::earliest_local) {
    return TimedOffset{.offset = replica.start_offset()};
  }
  return std::nullopt;
}

Result<ListedOffset> list_offset(const Context& context, LeaderFinder& leaders,
                                 std::string_view topic,
                                 const ListOffsetsRequest::Partition& wanted) {
  if (!version_can_ask(context.version, wanted.timestamp))
    return Error{ErrorCode::unsupported_version};
  const std::shared_ptr<Replica> replica =
      TRY(leaders.find(topic, wanted.index, wanted.current_leader_epoch));
  const std::optional<TimedOffset> found = TRY(offset_for(*replica, wanted.timestamp));
  if (!found) return ListedOffset{.index = wanted.index};
  const bool is_latest = wanted.timestamp == ListOffsetsRequest::latest;
  return ListedOffset{
      .index = wanted.index,
      .timestamp = found->timestamp,
      .offset = found->offset,
      .leader_epoch = is_latest ? replica->leader_epoch() : replica->epoch_at(found->offset)};
}

}  // namespace

wire::ListOffsetsResponse handle(const Context& context, const wire::ListOffsetsRequest& request) {
  LeaderFinder leaders{context.broker};
  wire::ListOffsetsResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({.name = topic.name});
    for (const auto& wanted : topic.partitions) {
      const Result<ListedOffset> listed = list_offset(context, leaders, topic.name, wanted);
      response.topics.back().partitions.push_back(
          listed ? *listed : ListedOffset{.index = wanted.index, .error = listed.code()});
    }
  }
  return response;
}

}  // namespace reprise::kafka
