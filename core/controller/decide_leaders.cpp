#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"

namespace reprise {
namespace {

bool preferred_can_take_over(const Image& image, const PartitionState& state) {
  const NodeId preferred = state.replicas.front();
  return state.leader != preferred && is_among(preferred, state.isr) &&
         image.broker(preferred)->is_live();
}

void hand_to_preferred(const PartitionId& /*id*/, PartitionState& state) {
  state.leader = state.replicas.front();
}

Result<void> check_unclean_election(const Image& image, const PartitionState& state) {
  if (state.leader.known()) {
    return fail(ErrorCode::election_not_needed, "broker {} leads", state.leader);
  }
  if (live_among(image, state.replicas).empty()) {
    return fail(ErrorCode::eligible_leaders_not_available, "no replica's broker is running");
  }
  return {};
}

Result<void> check_preferred_election(const Image& image, const PartitionState& state) {
  const NodeId preferred = state.replicas.front();
  if (state.leader == preferred) {
    return fail(ErrorCode::election_not_needed, "the preferred broker, {}, leads", preferred);
  }
  if (!preferred_can_take_over(image, state)) {
    return fail(ErrorCode::preferred_leader_not_available,
                "the preferred broker, {}, is not in sync", preferred);
  }
  return {};
}

}  // namespace

NodeList live_among(const Image& image, NodeList brokers) {
  std::erase_if(brokers, [&](NodeId id) { return !image.broker(id)->is_live(); });
  return brokers;
}

Result<Decision> judge(const Grounds& grounds, const ElectLeader& change) {
  const PartitionId id = TRY(partition_named(grounds.image, change.partition));
  const PartitionState& state = *grounds.image.partition(id);
  if (change.election == Election::unclean) {
    TRY(check_unclean_election(grounds.image, state));
    return Decision{};
  }
  if (change.election != Election::preferred) {
    return fail(ErrorCode::invalid_request, "there is no election of type {}",
                static_cast<int>(change.election));
  }
  TRY(check_preferred_election(grounds.image, state));
  Draft draft{grounds};
  draft.revise(id, hand_to_preferred);
  return draft.finish();
}

Decision rebalance(const Grounds& grounds) {
  Draft draft{grounds};
  std::size_t moved = 0;
  for (const auto& [name, topic] : grounds.image.topics()) {
    for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      if (!preferred_can_take_over(grounds.image, topic.partitions[index])) continue;
      draft.revise({topic.id, index}, hand_to_preferred);
      if (++moved == most_partitions_in_a_round) return draft.finish();
    }
  }
  return draft.finish();
}

}  // namespace reprise
