// How a Raft stands, and how it votes.
#include <algorithm>

#include "core/quorum/raft.hpp"

namespace reprise {
namespace {

constexpr int election_timeouts_for_a_founding = 30;

}  // namespace

bool Raft::may_stand() const {
  return would_lead() && !log_.is_in_flux && voters_.contains(key_of(self_));
}

// All the followers learn of a leader's death at once. They stand in turns, so as not to split the
// vote.
Duration Raft::turn() {
  if (is_alone()) return {};
  const auto is_ahead = [&](const Voter& voter) {
    return voter.node < self_.node && voter.node != elected_;
  };
  return std::ranges::count_if(voters_, is_ahead) * timing_.stagger() +
         jitter(timing_.stagger() / 4);
}

Duration Raft::jitter(Duration up_to) {
  return Duration{random_.between(0, up_to.count())};
}

void Raft::begin_pre_vote(Instant now) {
  if (!safeguards_.guard_against(Safeguard::partial_partition)) {
    return stand(Ballot::vote, voters_, now);
  }
  role_ = Role::prospective;
  awaits_outcome_ = false;
  pre_votes_.clear();
  canvass_at_ = now;
  canvass_pause_ = timing_.stagger() / 2;
  count_pre_votes(now);
}

void Raft::found(VoterSet founders, Instant now) {
  invariant(founders.contains(key_of(self_)), "a founder is among the first voters");
  if (would_lead() && !log_.is_in_flux) stand(Ballot::founding, std::move(founders), now);
}

void Raft::stand(Ballot ballot, VoterSet electorate, Instant now) {
  enter_epoch(epoch().next(), now);
  vote_.candidate = key_of(self_);
  role_ = Role::candidate;
  awaits_outcome_ = true;
  candidacy_ = Candidacy{ballot, std::move(electorate), {{self_.node, true}}};
  // A founder has no rival, and no pre-vote to keep it from starting over before slow voters
  // answer.
  const int patience = may_stand() ? 1 : election_timeouts_for_a_founding;
  stand_at_ = now + patience * timing_.election_timeout + jitter(timing_.election_timeout);
  canvass_at_ = now;
  canvass_pause_ = timing_.stagger();
  count_votes(now);
}

// Asks, less and less often, all whose answer is still wanted.
std::vector<AskForVote> Raft::canvass(Instant now) {
  if (role_ == Role::follower || role_ == Role::leader || now < canvass_at_) return {};
  canvass_at_ = now + canvass_pause_;
  canvass_pause_ = std::min(2 * canvass_pause_, timing_.longest_pause());
  std::erase_if(pre_votes_, [&](const auto& granted) { return granted.second <= now; });

  const Candidacy* standing = role_ == Role::candidate && candidacy_ ? &*candidacy_ : nullptr;
  const Ballot ballot = standing != nullptr ? standing->ballot : Ballot::pre_vote;
  std::vector<AskForVote> requests;
  for (const Voter& voter : standing != nullptr ? standing->electorate : voters_) {
    const bool has_answered = standing != nullptr ? standing->answers.contains(voter.node)
                                                  : pre_votes_.contains(voter.node);
    if (has_answered || voter.node == self_.node || !voter.directory.known()) continue;
    requests.push_back({ballot, epoch(), self_, log_.tip, key_of(voter)});
  }
  return requests;
}

void Raft::on_vote_answer(const AskForVote& request, const VoteAnswer& answer, Instant now) {
  on_news(answer.reign, now);
  if (request.epoch != epoch() || request.candidate != self_) return;

  if (request.ballot == Ballot::pre_vote) {
    if (role_ != Role::prospective || !answer.is_granted) return;
    if (voters_.contains(request.voter)) {
      pre_votes_[request.voter.node] = now + timing_.election_timeout;
    }
    return count_pre_votes(now);
  }

  if (!candidacy_ || !candidacy_->electorate.contains(request.voter)) return;
  candidacy_->answers[request.voter.node] = answer.is_granted;
  if (!answer.is_granted) {
    // The vote may be split. To try again soon is harmless, since it begins with a pre-vote.
    stand_at_ = std::min(stand_at_, now + timing_.stagger() + jitter(4 * timing_.stagger()));
  }
  count_votes(now);
}

void Raft::count_pre_votes(Instant now) {
  if (!may_stand()) return follow(stand_at_);
  if (pre_votes_.size() + 1 >= voters_.majority()) stand(Ballot::vote, voters_, now);
}

// A candidate that forgot its own vote could stand, and win, in the same epoch again.
void Raft::count_votes(Instant now) {
  if (!candidacy_) return;
  if (!has_saved_vote() && safeguards_.guard_against(Safeguard::raft_reply_before_sync)) return;
  const VoterSet& electorate = candidacy_->electorate;
  const bool is_founding = candidacy_->ballot == Ballot::founding;
  const auto granted =
      std::ranges::count_if(candidacy_->answers, [](const auto& answer) { return answer.second; });
  if (std::cmp_less(granted, is_founding ? electorate.size() : electorate.majority())) return;

  voters_ = electorate;
  follow(now);
  role_ = Role::leader;
  elected_ = self_.node;
  leadership_.emplace(key_of(self_), voters_, log_.tip.end, timing_, safeguards_, now);
}

// Whether either of the two is a voter by this node's log does not matter, for that log may be
// behind. It does matter that the candidate means this very directory.
bool Raft::on_vote_request(const AskForVote& request, Instant now) {
  on_news({.epoch = request.epoch}, now);
  if (abstains_ || request.epoch != epoch() || request.voter != key_of(self_)) return false;
  if (request.tip < log_.tip) {
    canvass_at_ = now;  // It has lost the leader too, so it would grant what it refused before.
    return false;
  }
  if (request.ballot == Ballot::founding && !log_.is_blank) return false;
  return request.ballot == Ballot::pre_vote ? grant_pre_vote(request, now)
                                            : grant_vote(request, now);
}

bool Raft::grant_pre_vote(const AskForVote& request, Instant now) {
  if (leadership_ || hears_leader(now)) return false;
  if (awaits_outcome_) {
    const bool has_given_up = vote_.candidate == key_of(request.candidate);
    if (!has_saved_vote() || (now < stand_at_ && !has_given_up)) return false;
  }

  // Of two that ask each other at the same moment, one must step back.
  const bool is_outranked = request.tip > log_.tip || request.candidate.node < self_.node;
  if (role_ == Role::follower || is_outranked) {
    follow(std::max(stand_at_, now + 2 * timing_.stagger() + turn()));
  }
  return true;
}

bool Raft::grant_vote(const AskForVote& request, Instant now) {
  const VoterKey candidate = key_of(request.candidate);
  if (vote_.candidate.node.known()) return vote_.candidate == candidate;
  if (elected_.known()) return false;
  vote_.candidate = candidate;
  follow(now + timing_.election_timeout + turn());
  awaits_outcome_ = true;
  return true;
}

}  // namespace reprise
