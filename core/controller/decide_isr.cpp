#include <set>

#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"

namespace reprise {
namespace {

NodeList members_of(const IsrProposal& proposal) {
  NodeList members;
  members.reserve(proposal.isr.size());
  for (const IsrMember& member : proposal.isr) members.push_back(member.broker);
  return members;
}

// A broker that has restarted since it caught up may have lost what it had.
bool may_join(const Grounds& grounds, const IsrMember& newcomer) {
  if (!grounds.safeguards.guard_against(Safeguard::stale_broker_epoch)) return true;
  const auto broker = broker_in_epoch(grounds.image, newcomer.broker, newcomer.epoch);
  return broker && (*broker)->is_live();
}

bool is_acceptable(const Grounds& grounds, NodeId sender, const IsrProposal& proposal,
                   const PartitionState& state) {
  const NodeList members = members_of(proposal);
  if (sender != state.leader || !is_among(sender, members)) return false;
  if (has_repeats(members) || !without(members, state.replicas).empty()) return false;
  return std::ranges::all_of(proposal.isr, [&](const IsrMember& member) {
    return is_among(member.broker, state.isr) || may_join(grounds, member);
  });
}

void consider(const Grounds& grounds, NodeId sender, const IsrProposal& proposal,
              PartitionState& state) {
  const bool checks_epochs = grounds.safeguards.guard_against(Safeguard::pending_isr_ignored);
  if (checks_epochs && proposal.partition_epoch != state.partition_epoch) {
    grounds.probes.reached("controller-ignores-outdated-isr");
    return;
  }
  state.partition_epoch = state.partition_epoch.next();

  const bool is_of_this_leader = !checks_epochs || proposal.leader_epoch == state.leader_epoch;
  if (!is_of_this_leader || !is_acceptable(grounds, sender, proposal, state)) {
    grounds.probes.reached("controller-refuses-isr");
    return;
  }
  const NodeList members = members_of(proposal);
  for (const NodeId member : members) join_isr(state, member);
  leave_isr(state, without(state.isr, members), grounds.safeguards);
}

}  // namespace

Result<Decision> judge(const Grounds& grounds, const ChangeIsrs& change) {
  TRY(broker_in_epoch(grounds.image, change.leader, change.epoch));
  Draft draft{grounds};
  std::set<PartitionId> seen;
  for (const IsrProposal& proposal : change.proposals) {
    if (!seen.insert(proposal.partition).second) continue;
    draft.revise(proposal.partition, [&](const PartitionId&, PartitionState& state) {
      consider(grounds, change.leader, proposal, state);
    });
  }
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const ReportDamage& change) {
  TRY(broker_in_epoch(grounds.image, change.broker, change.epoch));
  Draft draft{grounds};
  for (const PartitionId& id : std::set(change.partitions.begin(), change.partitions.end())) {
    draft.revise(id, [&](const PartitionId&, PartitionState& state) {
      if (!is_among(change.broker, state.replicas)) return;
      cast_doubt_on(state, change.broker, grounds.safeguards);
      state.leader_epoch = state.leader_epoch.next();
    });
  }
  return draft.finish();
}

}  // namespace reprise
