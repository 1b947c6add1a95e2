#include "core/replica/leader.hpp"

#include <algorithm>

namespace reprise {
namespace {

// The longest that producers are made to wait for a follower, so that it can join.
constexpr std::chrono::seconds close_behind{1};

}  // namespace

Leader::Leader(Safeguards safeguards, const PartitionState& state, Offset log_end, Instant now)
    : safeguards_(safeguards), self_(state.leader), epoch_start_(log_end), log_end_(log_end) {
  on_state(state, now);
}

void Leader::on_state(const PartitionState& state, Instant now) {
  if (state.partition_epoch == partition_epoch_) return;
  partition_epoch_ = state.partition_epoch;
  has_enough_in_sync_ = std::ssize(state.isr) >= state.min_isr;
  proposal_.reset();

  std::vector<Follower> followers;
  for (const NodeId id : state.replicas) {
    if (id == self_) continue;
    const Follower* known = find(id);
    followers.push_back(known != nullptr ? *known : Follower{id, {}, {}, Debt{log_end_, now}});
    followers.back().in_isr = is_among(id, state.isr);
  }
  followers_ = std::move(followers);
}

void Leader::on_written(Offset log_end, Instant now) {
  if (log_end <= log_end_) return;
  log_end_ = log_end;
  for (Follower& follower : followers_) {
    if (!follower.debt) follower.debt = Debt{log_end, now};
  }
}

void Leader::on_follower(NodeId id, BrokerEpoch epoch, Offset held, Instant now) {
  Follower* follower = find(id);
  if (follower == nullptr || epoch < follower->epoch) return;
  // What it held in an earlier life, it may have lost.
  follower->held = epoch == follower->epoch ? std::max(follower->held, held) : held;
  follower->epoch = epoch;

  if (follower->debt && follower->held < follower->debt->end) return;
  follower->is_close = follower->debt && !follower->in_isr && !proposal_ &&
                       !is_behind_for(*follower, close_behind, now);
  follower->debt = Debt{log_end_, now};
  if (follower->held >= log_end_) follower->debt.reset();
}

void Leader::on_stuck(NodeId id) {
  Follower* follower = find(id);
  if (follower != nullptr && follower->debt) follower->debt->is_hopeless = true;
}

void Leader::on_compacted(NodeId id, Offset below) {
  if (Follower* follower = find(id)) follower->compacted_below = below;
}

std::pair<Offset, Offset> Leader::compacted_range(Offset compacted_here) const {
  Offset least = compacted_here;
  Offset greatest = compacted_here;
  for (const Follower& follower : followers_) {
    least = std::min(least, follower.compacted_below);
    greatest = std::max(greatest, follower.compacted_below);
  }
  return {least, greatest};
}

Offset Leader::highest_committable(Offset held_here) const {
  // Those that have left such an ISR stay electable, so nothing may be committed without them.
  if (!has_enough_in_sync_ && safeguards_.guard_against(Safeguard::hw_below_min_isr)) return {};
  Offset lowest = held_here;
  for (const Follower& follower : followers_) {
    if (holds_back_watermark(follower)) lowest = std::min(lowest, follower.held);
  }
  return lowest;
}

// The controller may already have added a proposed member, and could elect it; and it may refuse to
// remove one. So until the outcome is known, both count.
bool Leader::holds_back_watermark(const Follower& follower) const {
  if (follower.in_isr || follower.is_close) return true;
  if (!proposal_ || !safeguards_.guard_against(Safeguard::pending_isr_ignored)) return false;
  return std::ranges::count(*proposal_, follower.id, &IsrMember::broker) > 0;
}

// An earlier leader may have committed all that we held when we took over, without telling us.
bool Leader::has_caught_up(const Follower& follower, Offset high_watermark) const {
  if (follower.held < high_watermark) return false;
  return follower.held >= epoch_start_ || !safeguards_.guard_against(Safeguard::isr_join_too_early);
}

bool Leader::review_isr(Offset high_watermark, Instant now, Duration most_lag,
                        const IsLive& is_live) {
  for (Follower& follower : followers_) {
    follower.is_close = follower.is_close && is_live(follower.id, follower.epoch) &&
                        !is_behind_for(follower, close_behind, now);
  }
  if (proposal_) return false;
  const auto belongs = [&](const Follower& follower) {
    if (is_behind_for(follower, most_lag, now)) return false;
    if (follower.in_isr) return true;
    return has_caught_up(follower, high_watermark) && is_live(follower.id, follower.epoch);
  };
  const auto stays_put = [&](const Follower& one) { return belongs(one) == one.in_isr; };
  if (std::ranges::all_of(followers_, stays_put)) return false;

  proposal_ = {{.broker = self_}};
  for (Follower& follower : followers_) {
    if (belongs(follower)) proposal_->push_back({follower.id, follower.epoch});
    follower.is_close = false;
  }
  return true;
}

bool Leader::hears_any_of(const std::vector<NodeId>& brokers, const IsLive& is_live) const {
  return std::ranges::any_of(followers_, [&](const Follower& follower) {
    return is_among(follower.id, brokers) && follower.held.known() &&
           is_live(follower.id, follower.epoch);
  });
}

Leader::Follower* Leader::find(NodeId id) {
  const auto found = std::ranges::find(followers_, id, &Follower::id);
  return found == followers_.end() ? nullptr : &*found;
}

}  // namespace reprise
