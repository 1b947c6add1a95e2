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

// A new leader's watermark may be lower than one that clients have seen. What it finds below the
// watermark is right all the same; what depends on where the log ends is not.
Result<std::optional<TimedOffset>> offset_at_time(const Replica& replica, Timestamp time) {
  const Result<void> sees_the_end = replica.check_watermark_is_current();
  const std::optional<TimedOffset> found = TRY(replica.find_time(time));
  if (!found) TRY(sees_the_end);
  return found;
}

// With no tiered storage, the whole log is local.
Result<std::optional<TimedOffset>> offset_for(const Replica& replica, Timestamp question) {
  if (question.known()) return offset_at_time(replica, question);
  if (question == ListOffsetsRequest::max_timestamp) {
    TRY(replica.check_watermark_is_current());
    return replica.find_max_timestamp();
  }
  if (question == ListOffsetsRequest::latest) {
    TRY(replica.check_watermark_is_current());
    return TimedOffset{.offset = replica.high_watermark()};
  }
  if (question == ListOffsetsRequest::earliest || question == ListOffsetsRequest::earliest_local) {
    return TimedOffset{.offset = replica.start_offset()};
  }
  return std::nullopt;
}

Result<std::optional<TimedOffset>> stable_offset_for(const Replica& replica, Timestamp question) {
  const std::optional<TimedOffset> found = TRY(offset_for(replica, question));
  const Offset stable = replica.last_stable_offset();
  if (question == ListOffsetsRequest::latest) return TimedOffset{.offset = stable};
  const bool names_a_record = question.known() || question == ListOffsetsRequest::max_timestamp;
  return found && names_a_record && found->offset >= stable ? std::nullopt : found;
}

struct Lookup {
  std::shared_ptr<Replica> replica;
  LeaderEpoch epoch;  // In which it was found to lead.
  Timestamp question;
  ListedOffset& answer;
};

Result<void> look_up(const Lookup& lookup, Version version, wire::Isolation isolation) {
  if (!version_can_ask(version, lookup.question)) return Error{ErrorCode::unsupported_version};
  const Replica& replica = *lookup.replica;
  const Result<std::optional<TimedOffset>> outcome =
      isolation == wire::Isolation::read_committed ? stable_offset_for(replica, lookup.question)
                                                   : offset_for(replica, lookup.question);
  // This lookup, or one before it, may have waited for the disk.
  if (!replica.check_leader(lookup.epoch)) return Error{ErrorCode::not_leader_or_follower};
  if (outcome.code() == ErrorCode::offset_not_available && version < 5) {
    return Error{ErrorCode::leader_not_available};
  }
  const std::optional<TimedOffset> found = TRY(outcome);
  if (!found) return {};
  const bool is_latest = lookup.question == ListOffsetsRequest::latest;
  lookup.answer.timestamp = found->timestamp;
  lookup.answer.offset = found->offset;
  lookup.answer.leader_epoch = is_latest ? replica.leader_epoch() : replica.epoch_at(found->offset);
  return {};
}

}  // namespace

wire::ListOffsetsResponse handle(const Context& context, const wire::ListOffsetsRequest& request) {
  LeaderFinder leaders{context, Operation::describe};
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
      if (!replica) continue;
      lookups.push_back({*replica, (*replica)->leader_epoch(), wanted.timestamp, answers.back()});
    }
  }

  for (const Lookup& lookup : lookups) {
    const bool is_ambiguous = leaders.was_named_again(lookup.replica);
    lookup.answer.error = is_ambiguous ? ErrorCode::invalid_request
                                       : look_up(lookup, context.version, request.isolation).code();
  }
  return response;
}

}  // namespace reprise::kafka
