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
  if (question == ListOffsetsRequest::latest) {
    return TimedOffset{.offset = replica.high_watermark()};
  }
  if (question == ListOffsetsRequest::earliest || question == ListOffsetsRequest::earliest_local) {
    return TimedOffset{.offset = replica.start_offset()};
  }
  return std::nullopt;
}

struct Lookup {
  std::shared_ptr<Replica> replica;
  Timestamp question;
  ListedOffset& answer;
};

Result<void> look_up(const Lookup& lookup, Version version) {
  if (!version_can_ask(version, lookup.question)) return Error{ErrorCode::unsupported_version};
  const Replica& replica = *lookup.replica;
  const std::optional<TimedOffset> found = TRY(offset_for(replica, lookup.question));
  if (!found) return {};
  const bool is_latest = lookup.question == ListOffsetsRequest::latest;
  lookup.answer.timestamp = found->timestamp;
  lookup.answer.offset = found->offset;
  lookup.answer.leader_epoch = is_latest ? replica.leader_epoch() : replica.epoch_at(found->offset);
  return {};
}

}  // namespace

wire::ListOffsetsResponse handle(const Context& context, const wire::ListOffsetsRequest& request) {
  LeaderFinder leaders{context.broker};
  wire::ListOffsetsResponse response;
  std::vector<Lookup> lookups;
  // Reserving keeps the places in the response still, so that lookups can refer to them.
  response.topics.reserve(request.topics.size());
  for (const auto& topic : request.topics) {
    response.topics.push_back({.name = topic.name});
    std::vector<ListedOffset>& answers = response.topics.back().partitions;
    answers.reserve(topic.partitions.size());
    for (const auto& wanted : topic.partitions) {
      const auto replica = leaders.find(topic.name, wanted.index, wanted.current_leader_epoch);
      if (replica.code() == LeaderFinder::named_before) continue;
      answers.push_back({.index = wanted.index, .error = replica.code()});
      if (replica) lookups.push_back({*replica, wanted.timestamp, answers.back()});
    }
  }

  for (const Lookup& lookup : lookups) {
    const bool is_ambiguous = leaders.was_named_again(lookup.replica);
    lookup.answer.error =
        is_ambiguous ? ErrorCode::invalid_request : look_up(lookup, context.version).code();
  }
  return response;
}

}  // namespace reprise::kafka
