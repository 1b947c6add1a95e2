#include "core/quorum/elector.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// A vote waits for the voter's disk, and counts however late it comes.
constexpr int request_timeouts_for_a_vote = 5;

}  // namespace

Elector::Elector(QuorumMember& member)
    : member_(member), env_(member.env()), raft_(member.raft()), tasks_(env_) {
  member_.peers().serve<AskForVote>([this](const AskForVote& request) { return answer(request); });
  tasks_.spawn([this] { keep_time(); });
}

void Elector::keep_time() {
  const Watch watch{member_.hurried(), env_.tasks.current()};
  for (;;) {
    if (member_.now() >= raft_.deadline()) {
      member_.settle();
      for (const AskForVote& request : raft_.tick(member_.now())) ask(request);
      member_.settle();
    }
    std::optional<Alarm> alarm;
    if (raft_.deadline() != Instant::max()) alarm.emplace(env_, raft_.deadline());
    env_.tasks.park();
  }
}

void Elector::ask(const AskForVote& request) {
  const PeerAddress voter = member_.address_of(request.voter.node);
  const std::tuple question{voter.address, request.epoch, request.ballot};
  if (!under_way_.insert(question).second) return;
  tasks_.spawn([this, request, voter, question] {
    const int patience = request.ballot == Ballot::pre_vote ? 1 : request_timeouts_for_a_vote;
    const Instant deadline = env_.clock.after(patience * member_.settings().request_timeout);
    const Result<VoteAnswer> answered = member_.link_to(voter).call(request, deadline);
    under_way_.erase(question);
    if (!answered) return;
    raft_.on_vote_answer(request, *answered, member_.now());
    member_.settle();
  });
}

Result<VoteAnswer> Elector::answer(const AskForVote& request) {
  member_.note_address(request.candidate);
  member_.settle();
  bool is_granted = raft_.on_vote_request(request, member_.now());
  member_.settle();

  if (is_granted && request.ballot != Ballot::pre_vote &&
      env_.safeguards.guard_against(Safeguard::raft_reply_before_sync)) {
    const Vote cast = raft_.vote();
    const auto stands = [&] { return raft_.vote() == cast && raft_.takes_part(); };
    wait(env_, member_.changed(), [&] { return !stands() || raft_.has_saved_vote(); });
    is_granted = stands();
  }
  return VoteAnswer{raft_.reign(member_.now()), is_granted};
}

}  // namespace reprise
