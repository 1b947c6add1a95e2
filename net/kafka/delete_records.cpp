#include "core/env/scope.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/leader_finder.hpp"

namespace reprise::kafka {
namespace {

struct Trim {
  std::string_view topic;
  Offset offset;
  wire::DeleteRecordsResponse::Partition& outcome;
};

Result<Offset> carry_out(const Trim& trim, LeaderFinder& leaders) {
  const std::shared_ptr<Replica> replica = TRY(leaders.find(trim.topic, trim.outcome.index));
  if (trim.offset < wire::DeleteRecordsRequest::high_watermark) {
    return Error{ErrorCode::offset_out_of_range};
  }
  return replica->delete_records(trim.offset);
}

}  // namespace

wire::DeleteRecordsResponse handle(const Context& context,
                                   const wire::DeleteRecordsRequest& request) {
  wire::DeleteRecordsResponse response;
  std::vector<Trim> trims;
  response.topics.reserve(request.topics.size());
  for (const auto& topic : request.topics) {
    auto& outcomes = response.topics.emplace_back();
    outcomes.name = topic.name;
    outcomes.partitions.reserve(topic.partitions.size());
    for (const auto& wanted : topic.partitions) {
      outcomes.partitions.push_back({.index = wanted.index});
      trims.push_back({topic.name, wanted.offset, outcomes.partitions.back()});
    }
  }

  // Side by side, they share their syncs.
  LeaderFinder leaders{context.broker};
  const auto trim_one = [&](std::size_t index) -> Result<void> {
    const Trim& trim = trims[index];
    const Result<Offset> start = carry_out(trim, leaders);
    trim.outcome.error = start.code();
    if (start) trim.outcome.low_watermark = *start;
    return {};
  };
  run_concurrently(context.env, trims.size(), trim_one).value();
  return response;
}

}  // namespace reprise::kafka
