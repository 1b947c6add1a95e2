#pragma once

#include <set>

#include "net/kafka/cluster_view.hpp"

namespace reprise::kafka {

// Completes a Produce or Fetch response: a client that has asked the wrong broker, or in an old
// epoch, is told who leads now, which saves it a request for metadata (KIP-951).
void add_leader_hints(const Context& context, auto& response) {
  const Image& image = context.broker.image();
  std::set<NodeId> leaders;
  for (auto& topic : response.topics) {
    for (auto& answer : topic.partitions) {
      const bool is_misdirected = answer.error == ErrorCode::not_leader_or_follower ||
                                  answer.error == ErrorCode::fenced_leader_epoch;
      if (!is_misdirected) continue;
      const TopicImage* known = topic.id.known() ? image.topic(topic.id) : image.topic(topic.name);
      const PartitionState* state = known != nullptr ? known->partition(answer.index) : nullptr;
      if (state == nullptr || !is_live_for_client(context, state->leader)) continue;
      answer.current_leader = {state->leader, state->leader_epoch};
      leaders.insert(state->leader);
    }
  }
  if (leaders.empty()) return;
  response.node_endpoints.emplace();
  for (const NodeId leader : leaders) {
    response.node_endpoints->push_back(live_endpoint(context, leader));
  }
}

}  // namespace reprise::kafka
