#include "core/quorum/raft.hpp"

#include <algorithm>
#include <functional>

#include "core/base/invariant.hpp"

namespace reprise {

Raft::Raft(NodeId self, const std::vector<NodeId>& voters, Vote remembered)
    : self_(self), vote_(remembered) {
  for (const NodeId voter : voters) synced_[voter] = Offset{0};
}

Vote Raft::campaign() {
  invariant(synced_.contains(self_), "only a voter stands for election");
  vote_ = {vote_.epoch.next(), self_};
  granted_.clear();
  epoch_start_ = {};
  for (auto& [voter, end] : synced_) end = Offset{0};
  return vote_;
}

void Raft::on_vote_granted(NodeId voter, LeaderEpoch epoch, Offset log_end) {
  if (leads() || vote_ != Vote{epoch, self_} || !synced_.contains(voter)) return;
  granted_.insert(voter);
  if (granted_.size() >= majority()) epoch_start_ = log_end;
}

void Raft::on_synced(NodeId voter, Offset end) {
  if (!leads() || !synced_.contains(voter)) return;
  synced_[voter] = end;

  std::vector<Offset> ends;
  ends.reserve(synced_.size());
  for (const auto& [id, synced] : synced_) ends.push_back(synced);
  std::ranges::sort(ends, std::greater{});
  const Offset on_majority = ends[majority() - 1];

  // An older epoch's entry can be overwritten even after it has reached a majority. It is safe only
  // once an entry of this epoch stands behind it there.
  if (on_majority > epoch_start_) committed_ = std::max(committed_, on_majority);
}

}  // namespace reprise
