#include <set>

#include "core/controller/topic_name.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using wire::DescribeProducersResponse;

DescribeProducersResponse::Producer describe_producer(const ProducerState& state) {
  DescribeProducersResponse::Producer producer{.id = state.id,
                                               .epoch = state.epoch.value,
                                               .last_timestamp = state.last_seen,
                                               .coordinator_epoch = state.coordinator_epoch,
                                               .transaction_start = state.transaction_start};
  if (state.batches.empty()) return producer;
  const RecentBatch& last = state.batches.back();
  if (last.base_sequence >= 0) {
    // Sequences wrap from 2^31-1 to 0.
    const std::int64_t sequence = std::int64_t{last.base_sequence} + last.last_offset_delta;
    producer.last_sequence = static_cast<std::int32_t>(sequence % (std::int64_t{1} << 31));
  }
  if (last.base_offset > state.last_marker) producer.last_timestamp = last.max_timestamp;
  return producer;
}

DescribeProducersResponse::Partition producers_of(const Context& context, const std::string& topic,
                                                  std::int32_t index) {
  if (!check_topic_name(topic)) return {index, ErrorCode::invalid_topic_exception};
  if (const auto permitted = permit(context, Operation::read, a_topic(topic)); !permitted) {
    return {index, permitted.code()};
  }
  const Result<std::shared_ptr<Replica>> replica = context.broker.leader(topic, index);
  if (!replica) return {index, replica.code()};

  DescribeProducersResponse::Partition answer{.index = index};
  const auto& producers = (*replica)->log()->producers().all();
  answer.producers.reserve(producers.size());
  for (const auto& [id, state] : producers) answer.producers.push_back(describe_producer(state));
  return answer;
}

}  // namespace

// An answer can be long, so each partition gets one, however often it is named.
DescribeProducersResponse handle(const Context& context,
                                 const wire::DescribeProducersRequest& request) {
  DescribeProducersResponse response;
  std::map<std::string_view, std::set<std::int32_t>> answered;
  response.topics.reserve(request.topics.size());
  for (const auto& [name, indexes] : request.topics) {
    response.topics.push_back({.name = name});
    std::set<std::int32_t>& answered_here = answered[name];
    for (const std::int32_t index : indexes) {
      if (!answered_here.insert(index).second) continue;
      response.topics.back().partitions.push_back(producers_of(context, name, index));
    }
  }
  return response;
}

}  // namespace reprise::kafka
