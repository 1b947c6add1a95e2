// Gives the Raft its time, and carries its requests for votes and the answers to others'.
#pragma once

#include <set>
#include <tuple>

#include "core/quorum/member.hpp"

namespace reprise {

class Elector {
 public:
  explicit Elector(QuorumMember& member);

 private:
  void keep_time();
  void ask(const AskForVote& request);
  Result<VoteAnswer> answer(const AskForVote& request);

  QuorumMember& member_;
  const Env& env_;
  Raft& raft_;
  std::set<std::tuple<Address, LeaderEpoch, Ballot>> under_way_;
  Scope tasks_;
};

}  // namespace reprise
