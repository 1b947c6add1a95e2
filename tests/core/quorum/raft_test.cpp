// The state machines alone. Nothing happens here unless the test says so.
#include "core/quorum/raft.hpp"

#include <gmock/gmock.h>

#include "sim/world/random_stream.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

Voter voter_number(int id, std::uint8_t directory = 1) {
  return {{id}, {{static_cast<std::uint8_t>(id), directory}}, {fmt::format("node-{}", id), 9093}};
}

VoterSet voters_up_to(int count) {
  VoterSet voters;
  for (int id = 1; id <= count; ++id) voters = voters.with(voter_number(id));
  return voters;
}

// Three voters in epoch 1, each with ten records.
class Election : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  explicit Election(Safeguards safeguards = {}) {
    for (int id = 1; id <= 3; ++id) {
      rafts.try_emplace(id, voter_number(id), Vote{{1}}, QuorumTiming{}, safeguards, random);
      set_log(id, {{1}, {10}});
    }
  }

  Raft& raft(int id) { return rafts.at(id); }
  void set_log(int id, LogTip tip) { raft(id).on_log({tip, tip.end}, voters_up_to(3), now); }
  void save(int id) { raft(id).on_vote_saved(raft(id).vote(), now); }

  void follow(int id, int leader) {
    raft(id).on_news({raft(id).epoch(), {{leader}, voter_number(leader).address}}, now);
    raft(id).on_leader_heard(now);
  }

  // Lets time pass until the voter has something to ask.
  std::vector<AskForVote> next_requests(int id) {
    for (;;) {
      now = std::max(now, raft(id).deadline());
      std::vector<AskForVote> requests = raft(id).tick(now);
      if (!requests.empty()) return requests;
    }
  }

  std::string deliver(const AskForVote& request) {
    const int from = request.candidate.node.value;
    const int to = request.voter.node.value;
    const bool is_granted = raft(to).on_vote_request(request, now);
    save(to);
    raft(from).on_vote_answer(request, {raft(to).reign(now), is_granted}, now);
    return fmt::format("{} {} {} a {} in epoch {}", to, is_granted ? "grants" : "refuses", from,
                       request.ballot == Ballot::pre_vote ? "pre-vote" : "vote", request.epoch);
  }

  Lines canvass(int id) {
    Lines lines;
    for (const AskForVote& request : next_requests(id)) lines.push_back(deliver(request));
    return lines;
  }

  sim::RandomStream random{1, "raft"};
  Instant now;
  std::map<int, Raft> rafts;
};

TEST_F(Election, TakesPreVotesThenVotesThenTheCandidatesOwnSync) {
  EXPECT_THAT(canvass(1),
              ElementsAre("2 grants 1 a pre-vote in epoch 1", "3 grants 1 a pre-vote in epoch 1"));
  EXPECT_THAT(canvass(1),
              ElementsAre("2 grants 1 a vote in epoch 2", "3 grants 1 a vote in epoch 2"));
  EXPECT_EQ(raft(1).role(), Raft::Role::candidate);
  save(1);
  EXPECT_EQ(raft(1).role(), Raft::Role::leader);
}

TEST_F(Election, IsRefusedToAShorterLog) {
  set_log(2, {{1}, {11}});
  set_log(3, {{1}, {11}});
  EXPECT_THAT(canvass(1), ElementsAre("2 refuses 1 a pre-vote in epoch 1",
                                      "3 refuses 1 a pre-vote in epoch 1"));
  EXPECT_EQ(raft(1).epoch().value, 1);
}

TEST_F(Election, IsRefusedWhileTheLeaderIsHeard) {
  follow(1, 3);
  const AskForVote request = next_requests(1).front();
  EXPECT_GE(now, Instant{2s});
  follow(2, 3);
  EXPECT_EQ(deliver(request), "2 refuses 1 a pre-vote in epoch 1");
  follow(1, 3);
  EXPECT_EQ(raft(1).role(), Raft::Role::follower);
  EXPECT_EQ(raft(1).epoch().value, 1);
}

TEST_F(Election, FollowsADeathAtOnceAndInTurns) {
  for (const int id : {2, 3}) {
    follow(id, 1);
    raft(id).on_leader_gone({}, now);
  }
  EXPECT_LT(raft(2).deadline(), now + 20ms);
  EXPECT_GT(raft(3).deadline(), raft(2).deadline() + 30ms);
  EXPECT_LT(raft(3).deadline(), now + 100ms);
}

TEST_F(Election, IsLeftToOneOfTwoThatAskEachOther) {
  const AskForVote of_first = next_requests(1).front();
  const AskForVote of_second = next_requests(2).front();
  EXPECT_TRUE(raft(1).on_vote_request(of_second, now));
  EXPECT_EQ(deliver(of_first), "2 grants 1 a pre-vote in epoch 1");
  raft(2).on_vote_answer(of_second, {{{1}}, true}, now);
  EXPECT_EQ(raft(1).role(), Raft::Role::candidate);
  EXPECT_EQ(raft(2).role(), Raft::Role::follower);
}

TEST_F(Election, GivesEachVoterOneVoteInAnEpoch) {
  const auto request_of = [](int id) {
    return AskForVote{Ballot::vote, {2}, voter_number(id), {{1}, {10}}, key_of(voter_number(3))};
  };
  EXPECT_TRUE(raft(3).on_vote_request(request_of(1), now));
  EXPECT_FALSE(raft(3).has_saved_vote());
  EXPECT_FALSE(raft(3).on_vote_request(request_of(2), now));
  EXPECT_TRUE(raft(3).on_vote_request(request_of(1), now));
}

TEST_F(Election, TakesNoVoteFromAVotersNewDirectory) {
  raft(2).abstain(now);
  raft(2).start_over(voter_number(2, 9).directory, {{1}});
  EXPECT_THAT(canvass(1),
              ElementsAre("2 refuses 1 a pre-vote in epoch 1", "3 grants 1 a pre-vote in epoch 1"));
  EXPECT_EQ(raft(2).deadline(), Instant::max());
}

TEST_F(Election, WaitsForAVoterThatWasPaused) {
  follow(1, 3);
  now += 10s;
  EXPECT_THAT(raft(1).tick(now), IsEmpty());
  EXPECT_EQ(raft(1).deadline(), now + 500ms);
}

TEST_F(Election, SkipsThePreVoteForANamedSuccessor) {
  follow(3, 1);
  follow(2, 1);
  raft(3).on_leader_gone({3}, now);
  EXPECT_THAT(canvass(3),
              ElementsAre("1 grants 3 a vote in epoch 2", "2 grants 3 a vote in epoch 2"));
}

TEST_F(Election, ThatFoundsAClusterMustBeUnanimousAmongBlankNodes) {
  for (const int id : {1, 2}) raft(id).on_log({.is_blank = true}, {}, now);
  raft(3).on_log({.is_blank = false}, {}, now);
  raft(1).found(voters_up_to(3), now);
  save(1);
  EXPECT_THAT(canvass(1),
              ElementsAre("2 grants 1 a vote in epoch 2", "3 refuses 1 a vote in epoch 2"));
  EXPECT_EQ(raft(1).leadership(), nullptr);
}

class ElectionWithoutPreVotes : public Election {
 protected:
  ElectionWithoutPreVotes() : Election(Safeguards{}.without(Safeguard::partial_partition)) {}
};

TEST_F(ElectionWithoutPreVotes, LetsOneDeafVoterDeposeTheLeader) {
  const AskForVote request = next_requests(1).front();
  follow(2, 3);
  EXPECT_EQ(deliver(request), "2 grants 1 a vote in epoch 2");
}

// Node 1 of three leads in epoch 2, with its own first record at offset 10.
class Leading : public testing::Test {
 protected:
  Leading() { leadership.on_own_log(voters, {11}, {11}); }

  static Fetcher fetcher(const Voter& who) {
    return {.who = who, .is_controller = true, .would_lead = true, .hears_leader = true};
  }
  void fetch(const Voter& who, std::int64_t end, std::int64_t synced) {
    leadership.on_fetch(fetcher(who), {end}, {synced}, now);
  }
  std::string amendment_for(const Voter& who) {
    const std::optional<VoterSet> amended = leadership.amendment_for(fetcher(who), now);
    if (!amended) return "none";
    voters = *amended;
    leadership.on_own_log(voters, {11}, {11});
    return to_string(voters);
  }

  Instant now;
  VoterSet voters = voters_up_to(3);
  Leadership leadership{key_of(voter_number(1)), voters, {10}, {}, {}, now};
};

TEST_F(Leading, CommitsNothingUntilItsOwnRecordIsSyncedOnAMajority) {
  fetch(voter_number(2), 10, 10);
  fetch(voter_number(3), 11, 10);
  fetch(voter_number(4), 11, 11);
  fetch(voter_number(2, 9), 11, 11);
  EXPECT_EQ(leadership.committed().value, 0);
  EXPECT_FALSE(leadership.is_established());

  fetch(voter_number(3), 11, 11);
  EXPECT_EQ(leadership.committed().value, 11);
  EXPECT_TRUE(leadership.is_established());
}

TEST_F(Leading, WithoutItsSafeguardCommitsAnOldEpoch) {
  Leadership rash{key_of(voter_number(1)),
                  voters,
                  {10},
                  {},
                  Safeguards{}.without(Safeguard::old_epoch_commit),
                  now};
  rash.on_own_log(voters, {11}, {10});
  rash.on_fetch(fetcher(voter_number(2)), {10}, {10}, now);
  EXPECT_EQ(rash.committed().value, 10);
}

TEST_F(Leading, LastsWhileAMajorityFetchesAndHearsTheAnswers) {
  EXPECT_EQ(leadership.majority_lasts_until(), now + 3s);
  now += 1s;
  fetch(voter_number(2), 11, 11);
  EXPECT_EQ(leadership.majority_lasts_until(), now + 3s);
  now += 1s;
  leadership.on_fetch({.who = voter_number(2), .hears_leader = false}, {11}, {11}, now);
  EXPECT_EQ(leadership.majority_lasts_until(), now + 2s);
}

TEST_F(Leading, PassesASeatToANewDirectoryByWayOfAVacancy) {
  const Voter reborn = voter_number(3, 9);
  fetch(reborn, 11, 11);
  EXPECT_EQ(amendment_for(reborn), "none") << "the old directory may be alive";
  now += 2s;
  fetch(reborn, 11, 11);
  EXPECT_EQ(amendment_for(reborn), "none") << "the vacancy could not be committed";
  fetch(voter_number(2), 11, 11);
  EXPECT_EQ(amendment_for(reborn), "1, 2, 3 (vacant)");
  EXPECT_EQ(amendment_for(reborn), "1, 2, 3");
  EXPECT_TRUE(voters.contains(key_of(reborn)));

  fetch(voter_number(3), 11, 11);
  EXPECT_EQ(amendment_for(voter_number(3)), "none") << "a late message unseats nobody";
}

TEST_F(Leading, SeatsNobodyWhoIsBehindOrHasNoSeat) {
  now += 2s;
  fetch(voter_number(2), 11, 11);
  fetch(voter_number(3, 9), 5, 5);
  fetch(voter_number(4), 11, 11);
  EXPECT_EQ(amendment_for(voter_number(3, 9)), "none");
  EXPECT_EQ(amendment_for(voter_number(4)), "none");
}

TEST_F(Leading, IsSucceededByTheWillingVoterThatIsFurthestAlong) {
  EXPECT_EQ(leadership.successor(now), nullptr);
  fetch(voter_number(2), 10, 10);
  fetch(voter_number(3), 11, 10);
  EXPECT_EQ(leadership.successor(now)->fetcher.who.node.value, 3);
  leadership.on_fetch({.who = voter_number(3), .hears_leader = true}, {11}, {11}, now);
  EXPECT_EQ(leadership.successor(now)->fetcher.who.node.value, 2);
}

TEST(MembershipHistory, ReturnsToTheEarlierVotersWhenAChangeIsCut) {
  MembershipHistory history;
  history.record({1}, {{}, voters_up_to(3)});
  history.record({8}, {{}, voters_up_to(4)});
  history.forget_below({5});
  history.forget_above({8});
  EXPECT_EQ(history.latest().voters.size(), 4);
  history.forget_above({7});
  EXPECT_EQ(history.latest().voters.size(), 3);
}

}  // namespace
}  // namespace reprise
