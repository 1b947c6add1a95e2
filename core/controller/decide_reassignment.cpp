// A reassignment only says where a partition is headed. Draft ends it when that is safe.
#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"
#include "core/controller/placement.hpp"

namespace reprise {
namespace {

void head_for(const NodeList& target, PartitionState& state) {
  if (state.original.empty()) state.original = state.replicas;
  state.adding = without(target, state.original);
  state.removing = without(state.replicas, target);
  state.replicas = target;
  state.replicas.insert(state.replicas.end(), state.removing.begin(), state.removing.end());
}

Result<NodeList> new_target(const Image& image, const Reassign& change,
                            const PartitionState& state) {
  TRY(check_replicas(image, *change.replicas));
  const std::size_t count = target_replicas(state).size();
  if (!change.may_change_replica_count && change.replicas->size() != count) {
    return fail(ErrorCode::invalid_replication_factor,
                "the replication factor would change from {} to {}", count,
                change.replicas->size());
  }
  return *change.replicas;
}

// To cancel is to head back, so added replicas that make up the minimum stay until others do.
Result<NodeList> way_back(const PartitionState& state) {
  if (state.original.empty()) {
    return fail(ErrorCode::no_reassignment_in_progress, "the partition is not being reassigned");
  }
  const auto keeps_records = [&](NodeId broker) { return is_keeper(state, broker); };
  if (std::ranges::none_of(state.original, keeps_records)) {
    return fail(ErrorCode::invalid_replica_assignment,
                "the reassignment cannot be cancelled while only the added replicas hold all "
                "committed records");
  }
  return state.original;
}

}  // namespace

Result<Decision> judge(const Grounds& grounds, const Reassign& change) {
  const PartitionId id = TRY(partition_named(grounds.image, change.partition));
  const PartitionState& current = *grounds.image.partition(id);
  const NodeList target =
      TRY(change.replicas ? new_target(grounds.image, change, current) : way_back(current));
  if (target == target_replicas(current)) return Decision{};

  Draft draft{grounds};
  draft.revise(id, [&](const PartitionId&, PartitionState& state) { head_for(target, state); });
  return draft.finish();
}

}  // namespace reprise
