// Time, epochs and leaders. Elections are in raft_election.cpp.
#include "core/quorum/raft.hpp"

#include <algorithm>

namespace reprise {

Raft::Raft(Voter self, Vote remembered, QuorumTiming timing, Safeguards safeguards, Random& random)
    : self_(std::move(self)),
      timing_(timing),
      safeguards_(safeguards),
      random_(random),
      vote_(remembered),
      saved_(remembered) {}

void Raft::on_log(const OwnLog& log, const VoterSet& voters, Instant now) {
  log_ = log;
  if (voters != voters_) voters_ = voters;
  if (stand_at_ == Instant::max()) stand_at_ = now + turn();
  if (!leadership_) return;
  leadership_->on_own_log(voters_, log.tip.end, log.synced);
  if (hand_over_by_ && is_drained(now)) hand_over_by_ = now;
}

void Raft::on_vote_saved(const Vote& vote, Instant now) {
  saved_ = vote;
  if (!has_saved_vote()) return;
  // A slow disk must not use up the time of the election.
  if (awaits_outcome_ && role_ == Role::follower) {
    stand_at_ = std::max(stand_at_, now + timing_.election_timeout);
  }
  count_votes(now);
}

Instant Raft::deadline() const {
  if (leadership_) return leader_deadline();
  Instant due = role_ == Role::follower ? Instant::max() : canvass_at_;
  const bool may_time_out = role_ == Role::follower ? may_stand() : role_ == Role::candidate;
  if (may_time_out && has_saved_vote()) due = std::min(due, std::max(stand_at_, grace_until_));
  return heard_until_ == Instant::min() ? due : std::min(due, heard_until_);
}

Instant Raft::leader_deadline() const {
  const Instant lost = std::max(leadership()->majority_lasts_until(), grace_until_);
  return std::min(lost, hand_over_by_.value_or(Instant::max()));
}

std::vector<AskForVote> Raft::tick(Instant now) {
  if (leadership_) {
    const bool is_due = now >= leader_deadline();
    if (is_due && (hand_over_by_ || !has_overslept(leader_deadline(), now))) resign(now);
    return {};
  }

  if (!hears_leader(now)) heard_until_ = Instant::min();
  const bool is_due = now >= std::max(stand_at_, grace_until_) && has_saved_vote();
  if (is_due && role_ != Role::prospective) {
    if (!may_stand()) {
      follow(stand_at_);
    } else if (!leader_.node.known() || !has_overslept(stand_at_, now)) {
      begin_pre_vote(now);
    }
  }
  return canvass(now);
}

// A process that was paused or starved has heard nothing because it was not listening. It gets one
// more poll in which to read what is waiting for it.
bool Raft::has_overslept(Instant due, Instant now) {
  if (due <= grace_until_ || now - due < timing_.stagger()) return false;
  grace_until_ = now + timing_.poll();
  return true;
}

void Raft::on_news(const Reign& reign, Instant now) {
  if (reign.epoch > epoch()) enter_epoch(reign.epoch, now);
  const NodeId named = reign.leader.node;
  if (reign.epoch < epoch() || !named.known() || named == self_.node || leadership_) return;

  if (!hears_leader(now)) leader_ = reign.leader;
  if (elected_.known()) return;  // Hearsay of a leader that we cannot hear is no reason to wait.
  elected_ = named;
  follow(now + timing_.fetch_timeout + turn());
}

void Raft::on_announcement(const Reign& reign, Instant now) {
  const bool is_new = reign.epoch > epoch() || (reign.epoch == epoch() && !elected_.known());
  on_news(reign, now);
  if (is_new) on_leader_heard(now);
}

void Raft::on_leader_heard(Instant now) {
  if (!leader_.node.known()) return;
  heard_until_ = now + timing_.fetch_timeout;
  follow(heard_until_ + turn());
}

void Raft::on_leader_gone(NodeId successor, Instant now) {
  if (leadership_) return;
  leader_ = {};
  heard_until_ = grace_until_ = Instant::min();
  if (successor == self_.node && may_stand()) return stand(Ballot::vote, voters_, now);
  const Duration head_start = successor.known() ? 4 * timing_.stagger() : Duration{};
  stand_at_ = std::min(stand_at_, now + head_start + turn());
}

void Raft::enter_epoch(LeaderEpoch epoch, Instant now) {
  vote_ = {.epoch = epoch};
  leader_ = {};
  elected_ = successor_ = {};
  heard_until_ = grace_until_ = Instant::min();
  // Somebody is standing, and will soon ask for our vote.
  follow(now + 4 * timing_.stagger() + turn());
}

void Raft::follow(Instant patient_until) {
  role_ = Role::follower;
  stand_at_ = patient_until;
  awaits_outcome_ = false;
  pre_votes_.clear();
  candidacy_.reset();
  leadership_.reset();
  hand_over_by_.reset();
}

bool Raft::begin_hand_over(Instant now) {
  if (!leadership_ || leadership_->successor(now) == nullptr) return is_handing_over();
  if (!hand_over_by_) hand_over_by_ = now + timing_.drain();
  return true;
}

bool Raft::is_drained(Instant now) const {
  const Leadership::Copy* next = leadership()->successor(now);
  return next != nullptr && next->end == log_.tip.end && leadership()->committed() == log_.tip.end;
}

// One that lacks records would raise the epoch only to lose, so it is not named.
void Raft::resign(Instant now) {
  const Leadership::Copy* next = leadership()->successor(now);
  const bool hands_over = hand_over_by_ || abstains_;
  if (hands_over && next != nullptr && next->end == log_.tip.end) {
    successor_ = next->fetcher.who.node;
  }
  follow(now + timing_.election_timeout);
}

void Raft::stand_no_more() {
  is_willing_ = false;
  if (!leadership_) follow(stand_at_);
}

void Raft::abstain(Instant now) {
  abstains_ = true;
  if (leadership_) resign(now);
  follow(stand_at_);
}

void Raft::start_over(const Uuid& directory, const Vote& vote) {
  invariant(abstains_, "a voter abstains while its log is discarded");
  self_.directory = directory;
  saved_ = vote;
  if (vote.epoch == epoch()) vote_ = vote;
  abstains_ = false;
}

Reign Raft::reign(Instant now) const {
  if (leadership_) return {epoch(), {self_.node, self_.address}};
  return {epoch(), hears_leader(now) ? leader_ : PeerAddress{}};
}

}  // namespace reprise
