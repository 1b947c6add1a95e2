#include "core/replica/divergence.hpp"

#include <algorithm>

namespace reprise {

Comparison compare_logs(const LogOutline& leader, Offset follower_end, LeaderEpoch follower_epoch,
                        Safeguards safeguards) {
  if (follower_end < leader.floor) return OutOfReach{};
  if (follower_end == Offset{0}) return Agreement{};

  const EpochEnd ours = leader.epochs.end_of(follower_epoch, leader.end);
  const bool shares_epoch = ours.epoch == follower_epoch ||
                            !safeguards.guard_against(Safeguard::fast_failover_divergence);
  if (shares_epoch && follower_end <= ours.end_offset) return Agreement{};

  const bool diverges_at_floor = std::min(follower_end, ours.end_offset) <= leader.floor;
  if (diverges_at_floor && leader.floor > Offset{0}) return OutOfReach{};
  return Divergence{ours.epoch, ours.end_offset};
}

Offset cut_for(const Divergence& divergence, const LogOutline& follower, Safeguards safeguards) {
  if (!safeguards.guard_against(Safeguard::fast_failover_divergence)) return divergence.end;
  const EpochEnd ours = follower.epochs.end_of(divergence.epoch, follower.end);
  return std::min(divergence.end, ours.end_offset);
}

}  // namespace reprise
