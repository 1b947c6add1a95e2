// What an operator asks of the leader.
#include "core/env/wait.hpp"
#include "core/quorum/leader_desk.hpp"

namespace reprise {
namespace {

CopyDescription describe_copy(const Env& env, const Voter& who, const Leadership::Copy* copy) {
  if (copy == nullptr) return {.who = who};
  const auto on_the_wall = [&](Instant then) {
    return Timestamp{env.clock.wall().value - in_milliseconds(env.clock.now() - then)};
  };
  return {.who = who,
          .end = copy->end,
          .last_fetch = on_the_wall(copy->fetched_at),
          .last_caught_up = copy->caught_up_at ? on_the_wall(*copy->caught_up_at) : Timestamp{}};
}

}  // namespace

Result<QuorumDescription> LeaderDesk::answer(const AskAboutQuorum& /*request*/) {
  if (!member_.leads()) return not_leading();
  const Leadership& leadership = *raft_.leadership();
  const Timestamp now = env_.clock.wall();
  QuorumDescription description{raft_.self().node, raft_.epoch(), member_.committed()};
  for (const Voter& voter : raft_.voters()) {
    description.voters.push_back(
        voter.node == raft_.self().node
            ? CopyDescription{voter, member_.metadata().end(), now, now}
            : describe_copy(env_, voter, leadership.copy_of(key_of(voter))));
  }
  for (const auto& [key, copy] : leadership.copies()) {
    if (raft_.voters().contains(key) || leadership.is_superseded(key)) continue;
    description.observers.push_back(describe_copy(env_, copy.fetcher.who, &copy));
  }
  return description;
}

Result<Done> LeaderDesk::answer(const ChangeVoters& request) {
  const Instant deadline = env_.clock.after(std::chrono::milliseconds{request.max_wait_ms});
  const Watch on_fetch{fetched_, env_.tasks.current()};
  Result<std::optional<VoterSet>> planned = std::nullopt;
  wait_until(env_, member_.changed(), deadline, [&] {
    planned = plan(request);
    return planned.code() != ErrorCode::request_timed_out;
  });
  std::optional<VoterSet> voters = TRY(std::move(planned));
  if (!voters) return Done{};

  if (!voters->contains(key_of(raft_.self()))) {
    env_.probes.reached("the quorum's leader is asked to remove itself");
    raft_.begin_hand_over(member_.now());
    member_.settle();
    return not_leading();
  }
  const LeaderEpoch epoch = raft_.epoch();
  change_voters(std::move(*voters));
  const Offset end = member_.metadata().end();
  const auto still_leads = [&] { return member_.leadership_in(epoch) != nullptr; };
  wait_until(env_, member_.changed(), deadline,
             [&] { return !still_leads() || member_.readable() >= end; });
  if (still_leads() && member_.readable() >= end) return Done{};
  return Error{ErrorCode::request_timed_out, "the change of voters is not committed yet"};
}

// Two voter sets that differ by one have no two majorities apart. So each change waits until the
// one before is committed, and for a record of this epoch, which rules out an earlier leader's.
bool LeaderDesk::may_change_voters() const {
  return member_.leads() && member_.readable() >= member_.metadata().memberships().latest_end();
}

Result<std::optional<VoterSet>> LeaderDesk::plan(const ChangeVoters& request) {
  if (!member_.leads()) return not_leading();
  if (!may_change_voters()) {
    return Error{ErrorCode::request_timed_out, "an earlier change of voters is not committed yet"};
  }
  const Voter voter = by_voter_directory(request.voter);
  const bool is_done = request.adds ? raft_.voters().contains(key_of(voter))
                                    : raft_.voters().seat_of(voter.node) == nullptr;
  if (is_done && request.is_repeated) return std::nullopt;

  VoterSet voters = TRY(request.adds ? plan_addition(voter) : plan_removal(voter));
  if (!raft_.leadership()->has_majority_in(voters, member_.now())) {
    return fail(ErrorCode::request_timed_out, "no majority of {} is in touch with the leader",
                to_string(voters));
  }
  return voters;
}

// Kafka's tools read a directory id from the data folder. A voter's is not that one, because it
// changes whenever the metadata log alone is lost.
Voter LeaderDesk::by_voter_directory(Voter named) const {
  if (key_of(named) == VoterKey{raft_.self().node, member_.folder_id()}) return raft_.self();
  for (const auto& [key, copy] : raft_.leadership()->copies()) {
    const bool is_meant = key_of(named) == VoterKey{key.node, copy.fetcher.folder_id};
    if (is_meant && !raft_.leadership()->is_superseded(key)) named.directory = key.directory;
  }
  return named;
}

Result<VoterSet> LeaderDesk::plan_addition(const Voter& voter) {
  if (!voter.node.known() || !voter.directory.known() || voter.address.host.empty()) {
    return Error{ErrorCode::invalid_request, "a voter needs an id, a directory id and an address"};
  }
  if (raft_.voters().seat_of(voter.node) != nullptr) {
    return fail(ErrorCode::duplicate_voter, "node {} is a voter already", voter.node);
  }
  if (raft_.self().address.host.empty()) {
    return fail(ErrorCode::invalid_request, "node {} has no controller listener for other voters",
                raft_.self().node);
  }
  const Leadership::Copy* copy = raft_.leadership()->copy_of(key_of(voter));
  if (copy != nullptr && !copy->fetcher.is_controller) {
    return fail(ErrorCode::invalid_request, "node {} does not have the controller role",
                voter.node);
  }
  if (!raft_.leadership()->has_caught_up(key_of(voter), member_.now())) {
    return fail(ErrorCode::request_timed_out, "node {} with directory {} has not caught up",
                voter.node, to_string(voter.directory));
  }
  return raft_.voters().with(voter);
}

Result<VoterSet> LeaderDesk::plan_removal(const Voter& voter) {
  const Voter* seat = raft_.voters().seat_of(voter.node);
  if (seat == nullptr || seat->directory != voter.directory) {
    return fail(ErrorCode::voter_not_found, "node {} with directory {} is not a voter", voter.node,
                to_string(voter.directory));
  }
  if (raft_.is_alone()) return Error{ErrorCode::invalid_request, "the last voter must stay"};
  return raft_.voters().without(voter.node);
}

void LeaderDesk::change_voters(VoterSet voters) {
  MetadataLog& log = member_.metadata();
  const Membership changed{log.memberships().latest().cluster_id, std::move(voters)};
  member_.check(log, log.append(raft_.epoch(), changed));
}

}  // namespace reprise
