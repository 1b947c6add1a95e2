// Raft's rules for who leads. It does no I/O and never waits: its owner tells it what has happened
// and when, calls tick() at deadline(), sends what that returns, and saves vote().
//
//   follower --no leader--> prospective --pre-votes--> candidate --votes--> leader
//
// A prospective has raised no epoch and goes on fetching, so one word from the leader makes it a
// follower again. A node that is not among the voters is a follower that never stands.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/quorum/leadership.hpp"

namespace reprise {

// What a voter must never forget.
struct Vote {
  LeaderEpoch epoch{0};
  VoterKey candidate;

  void fields(auto& f) {
    f(epoch);
    f(candidate);
  }
  bool operator==(const Vote&) const = default;
};

struct OwnLog {
  LogTip tip;
  Offset synced{0};
  // It is being cut or replaced, so its tip is nothing to stand on.
  bool is_in_flux = false;
  // The data folder around it belongs to no cluster.
  bool is_blank = false;
};

class Raft {
 public:
  enum class Role { follower, prospective, candidate, leader };

  Raft(Voter self, Vote remembered, QuorumTiming timing, Safeguards safeguards, Random& random);

  // Comes first, and again after every change.
  void on_log(const OwnLog& log, const VoterSet& voters, Instant now);
  void on_vote_saved(const Vote& vote, Instant now);

  Instant deadline() const;
  std::vector<AskForVote> tick(Instant now);

  // A vote that this grants must not be revealed until has_saved_vote().
  bool on_vote_request(const AskForVote& request, Instant now);
  void on_vote_answer(const AskForVote& request, const VoteAnswer& answer, Instant now);

  // What any node says of the epoch and its leader.
  void on_news(const Reign& reign, Instant now);
  // The leader says so itself. That proves only that it can send.
  void on_announcement(const Reign& reign, Instant now);
  // The leader of this epoch has answered a fetch.
  void on_leader_heard(Instant now);
  // It is known to be dead, or to have resigned.
  void on_leader_gone(NodeId successor, Instant now);

  // Stands in an election that every one of the founders must grant. They are then the voters.
  void found(VoterSet founders, Instant now);
  // Takes no more records, and resigns once the successor has them all. False if there is none.
  bool begin_hand_over(Instant now);
  // For good. It still votes.
  void stand_no_more();
  // Neither leads, stands nor votes.
  void abstain(Instant now);
  // Ends that, as a voter that has promised nothing but this, which is saved.
  void start_over(const Uuid& directory, const Vote& vote);

  const Voter& self() const { return self_; }
  Role role() const { return role_; }
  LeaderEpoch epoch() const { return vote_.epoch; }
  const Vote& vote() const { return vote_; }
  bool has_saved_vote() const { return saved_ == vote_; }
  const VoterSet& voters() const { return voters_; }
  bool takes_part() const { return !abstains_; }
  bool would_lead() const { return is_willing_ && !abstains_; }
  bool is_alone() const { return voters_.size() == 1 && voters_.contains(key_of(self_)); }

  // Whom to fetch from, even if it has been silent.
  const PeerAddress& presumed_leader() const { return leader_; }
  bool hears_leader(Instant now) const { return now < heard_until_; }
  Reign reign(Instant now) const;
  // Whom it named when it resigned from this epoch.
  NodeId successor() const { return successor_; }

  // Null unless it leads.
  Leadership* leadership() { return leadership_ ? &*leadership_ : nullptr; }
  const Leadership* leadership() const { return leadership_ ? &*leadership_ : nullptr; }
  bool is_handing_over() const { return hand_over_by_.has_value(); }

 private:
  // An election in which this node stands. Its votes count for as long as the epoch has no leader,
  // however late they come.
  struct Candidacy {
    Ballot ballot = Ballot::vote;
    VoterSet electorate;
    std::map<NodeId, bool> answers;
  };

  void enter_epoch(LeaderEpoch epoch, Instant now);
  void follow(Instant patient_until);
  void resign(Instant now);
  Instant leader_deadline() const;
  bool is_drained(Instant now) const;
  bool has_overslept(Instant due, Instant now);

  // In raft_election.cpp.
  bool may_stand() const;
  Duration turn();
  Duration jitter(Duration up_to);
  void begin_pre_vote(Instant now);
  void stand(Ballot ballot, VoterSet electorate, Instant now);
  std::vector<AskForVote> canvass(Instant now);
  void count_pre_votes(Instant now);
  void count_votes(Instant now);
  bool grant_pre_vote(const AskForVote& request, Instant now);
  bool grant_vote(const AskForVote& request, Instant now);

  Voter self_;
  const QuorumTiming timing_;
  const Safeguards safeguards_;
  Random& random_;

  Vote vote_;
  Vote saved_;
  OwnLog log_;
  VoterSet voters_;
  bool is_willing_ = true;
  bool abstains_ = false;

  Role role_ = Role::follower;
  PeerAddress leader_;
  NodeId elected_;  // The leader of this epoch, even if it is gone.
  Instant heard_until_ = Instant::min();
  Instant stand_at_ = Instant::max();
  Instant grace_until_ = Instant::min();
  // It has voted, and gives that election time to end.
  bool awaits_outcome_ = false;

  std::map<NodeId, Instant> pre_votes_;  // With the time at which each lapses.
  std::optional<Candidacy> candidacy_;
  Instant canvass_at_;
  Duration canvass_pause_{};

  std::optional<Leadership> leadership_;
  std::optional<Instant> hand_over_by_;
  NodeId successor_;
};

}  // namespace reprise
