#include "core/quorum/roll_call.hpp"

#include <algorithm>

namespace reprise {

RollCall::RollCall(const Voter& self, const std::vector<PeerAddress>& voters,
                   const std::vector<Address>& bootstrap_servers)
    : self_(self.node), names_voters_(!voters.empty()), named_(voters) {
  for (const Address& address : bootstrap_servers) {
    named_.push_back({address == self.address ? self_ : NodeId{}, address});
  }
  if (named_.empty()) named_.push_back({self_, self.address});
}

std::vector<PeerAddress> RollCall::contacts() const {
  std::vector<PeerAddress> others = named_;
  std::erase_if(others, [&](const PeerAddress& peer) { return peer.node == self_; });
  return others;
}

void RollCall::on_answer(const Address& address, const QuorumGreeting& answer) {
  answers_[address] = {answer.is_blank ? Kind::blank : Kind::member, answer};
}

void RollCall::on_own_answer(const Address& address) {
  for (PeerAddress& peer : named_) {
    if (peer.address == address) peer.node = self_;
  }
}

void RollCall::on_silence(const Address& address) {
  answers_[address] = {};
}

bool RollCall::on_other_cluster(const Address& address) {
  return std::exchange(answers_[address].kind, Kind::foreign) != Kind::foreign;
}

// The lowest-numbered voter begins. If disks are wiped before that founding is committed, the
// voters that it lists may have no majority left. Then whoever holds the most of it carries it on.
std::optional<VoterSet> RollCall::founders(const QuorumGreeting& own,
                                           const VoterSet& in_log) const {
  const bool is_named = std::ranges::find(named_, self_, &PeerAddress::node) != named_.end();
  if (!is_named || !own.is_blank) return std::nullopt;
  VoterSet founders{{own.from}};
  for (const PeerAddress& peer : contacts()) {
    if (!names_voters_ || !answered(peer.address, Kind::blank)) return std::nullopt;
    const QuorumGreeting& other = answers_.at(peer.address).greeting;
    if (other.tip > own.tip || (other.tip == own.tip && peer.node < self_)) return std::nullopt;
    founders = founders.with({peer.node, other.from.directory, peer.address});
  }
  const auto has_seat = [&](const Voter& voter) { return founders.seat_of(voter.node) != nullptr; };
  if (!std::ranges::all_of(in_log, has_seat)) return std::nullopt;
  return founders;
}

// Each side of a mismatch sees the other as foreign. The settings decide: the stranger is whoever
// is outnumbered among the nodes that they name. But settings go stale, so a node whose own voters
// may still have a majority is no stranger.
bool RollCall::is_stranger(const VoterSet& voters) const {
  const auto is_foreign = [&](const auto& peer) { return answered(peer.address, Kind::foreign); };
  if (2 * std::ranges::count_if(named_, is_foreign) <= std::ssize(named_)) return false;
  const auto foreign_voters = std::ranges::count_if(voters, is_foreign);
  if (foreign_voters > 0) return std::cmp_greater_equal(foreign_voters, voters.majority());
  return std::ranges::all_of(voters, [&](const Voter& voter) {
    return voter.node == self_ || answered(voter.address, Kind::silent);
  });
}

bool RollCall::answered(const Address& address, Kind kind) const {
  const auto answer = answers_.find(address);
  return answer != answers_.end() && answer->second.kind == kind;
}

}  // namespace reprise
