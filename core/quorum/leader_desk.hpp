// What only a leader answers: fetches, questions about the quorum, and changes of its voters.
#pragma once

#include "core/quorum/member.hpp"

namespace reprise {

class LeaderDesk {
 public:
  explicit LeaderDesk(QuorumMember& member);

 private:
  Result<FetchedMetadata> answer(const FetchMetadata& request);
  Result<SnapshotPiece> answer(const FetchSnapshotPiece& request);
  Likeness take_in(const FetchMetadata& request);
  void wait_for_news(const FetchMetadata& request);
  Offset servable_end() const;
  bool is_of_other_founding(const FetchMetadata& request) const;
  Error not_leading() const;

  // In leader_desk_voters.cpp.
  Result<QuorumDescription> answer(const AskAboutQuorum& request);
  Result<Done> answer(const ChangeVoters& request);
  bool may_change_voters() const;
  // Nothing if there is nothing left to do. request_timed_out if it cannot be done yet.
  Result<std::optional<VoterSet>> plan(const ChangeVoters& request);
  Voter by_voter_directory(Voter named) const;
  Result<VoterSet> plan_addition(const Voter& voter);
  Result<VoterSet> plan_removal(const Voter& voter);
  void change_voters(VoterSet voters);

  QuorumMember& member_;
  const Env& env_;
  Raft& raft_;
  Signal fetched_;
};

}  // namespace reprise
