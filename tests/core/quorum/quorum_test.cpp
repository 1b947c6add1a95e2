// Stories of whole Quorums. Times are simulated.
#include <gmock/gmock.h>

#include "tests/core/quorum/rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr std::string_view first_segment = "data/__cluster_metadata-0/00000000000000000000.log";
constexpr std::string_view vote_file = "data/__cluster_metadata-0/vote";
constexpr std::string_view snapshot_file = "data/__cluster_metadata-0/metadata-snapshot";

class Story : public testing::Test, protected Rig {
 protected:
  explicit Story(int voters) : Rig(voters, {.rare_turns = false}) {}
  void TearDown() override { EXPECT_THAT(anomalies, testing::IsEmpty()); }

  void stop_cleanly(int id) {
    run(id, [&](const Env&, Quorum&) { node(id).folder->checkpoint_everything().value(); });
    machine(id).power_loss();
  }
  void write_many(int count) {
    for (int i = 0; i < count; ++i) ASSERT_TRUE(write(fmt::format("entry {}", agreed.size())));
  }
  // Leaves the node with a new snapshot that ends where its log does.
  void write_until_snapshot(int id) {
    sim::Drive& drive = machine(id).drive();
    const auto snapshot = [&] {
      return drive.exists(snapshot_file) ? drive.read(snapshot_file) : "";
    };
    const std::string before = snapshot();
    for (int i = 0; i < 100 && snapshot() == before; ++i) {
      write_many(1);
      world.run_for(300ms);
    }
    ASSERT_NE(snapshot(), before);
  }
  std::shared_ptr<Log> log_of(int id) { return node(id).folder->find(Quorum::log_topic, 0); }
  void rot_and_scrub(int id, std::string_view segment) {
    run(id, [&](const Env&, Quorum&) { node(id).folder->checkpoint_everything().value(); });
    machine(id).drive().flip_bit(segment, 8 * machine(id).drive().durable_size(segment) - 9);
    bool is_scrubbed = false;
    node(id).spawn(
        [&](const Env&, Quorum&) { is_scrubbed = log_of(id)->scrub([](const Batch&) {}).ok(); });
    ASSERT_TRUE(soon([&] { return is_scrubbed; }));
  }
  Error failure_of(int id) {
    soon([&] { return !node(id).outcome; });
    return node(id).outcome ? Error{} : node(id).outcome.error();
  }
  std::vector<int> voter_ids(int through) {
    std::vector<int> ids;
    for (const CopyDescription& voter : describe(through).value().voters) {
      ids.push_back(voter.who.node.value);
    }
    return ids;
  }
};

class LoneVoter : public Story {
 protected:
  LoneVoter() : Story(1) {
    node(1).settings = {.is_controller = true};
    start(1);
  }
};

TEST_F(LoneVoter, LeadsAsSoonAsItIsOpenAndThenDoesNothing) {
  ASSERT_TRUE(soon([&] { return node(1).quorum != nullptr; }));
  EXPECT_TRUE(quorum(1).leads());
  EXPECT_TRUE(quorum(1).has_caught_up());
  EXPECT_TRUE(quorum(1).cluster_id().known());
  world.run_for(1s);
  const std::uint64_t before = world.steps();
  world.run_for(3s);
  EXPECT_EQ(world.steps(), before);
}

TEST_F(LoneVoter, KeepsItsClusterAndWhatWasCommittedThroughAPowerLoss) {
  ASSERT_TRUE(write("a"));
  machine(1).power_loss();
  start(1);
  EXPECT_TRUE(soon([&] { return is_level(1); }));
  EXPECT_EQ(quorum(1).epoch().value, 2);
}

TEST_F(LoneVoter, RefusesToStartWithDamageAndTouchesNothing) {
  ASSERT_TRUE(write("a"));
  stop_cleanly(1);
  sim::Drive& drive = machine(1).drive();
  for (const std::string_view path : {first_segment, vote_file}) {
    const std::string sound = drive.read(path);
    drive.flip_bit(path, 8 * sound.size() - 20);
    const std::string damaged = drive.read(path);
    start(1);
    EXPECT_THAT(failure_of(1).message, HasSubstr("the only voter"));
    EXPECT_EQ(drive.read(path), damaged);
    drive.write(path, sound);
  }
  start(1);
  EXPECT_TRUE(soon([&] { return is_level(1); }));
}

TEST_F(LoneVoter, DropsRotThatItsSnapshotCoversAndStillNoticesOther) {
  node(1).settings.bytes_between_snapshots = 1000;
  write_until_snapshot(1);
  rot_and_scrub(1, first_segment);
  ASSERT_TRUE(soon([&] { return !machine(1).drive().exists(first_segment); }));
  ASSERT_TRUE(write("after"));
  EXPECT_EQ(damaged_machines.size(), 0);

  rot_and_scrub(1, log_of(1)->segments().back()->path());
  EXPECT_THAT(failure_of(1).message, HasSubstr("the only voter"));
  EXPECT_EQ(damaged_machines.size(), 1);
}

TEST_F(LoneVoter, FoundsNoNewClusterOverPartitions) {
  run(1, [&](const Env&, Quorum&) {
    node(1).folder->create(std::array{WantedLog{TopicId{{7}}, {"orders", 0}}}).value();
  });
  stop_cleanly(1);
  machine(1).drive().remove("data/cluster");
  machine(1).drive().remove("data/__cluster_metadata-0/partition.meta");
  start(1);
  EXPECT_THAT(failure_of(1).message, HasSubstr("the only voter"));
}

TEST_F(LoneVoter, GetsAnAddressAndGrowsToThree) {
  ASSERT_TRUE(write("a"));
  machine(1).crash();
  node(1).settings.address = address_of(1);
  start(1);
  for (const int id : {2, 3}) {
    make_spare(id);
    start(id);
    EXPECT_TRUE(add_voter(id, identity_of(id)));
  }
  EXPECT_EQ(describe(3)->voters.front().who.address, address_of(1));
  machine(1).crash();
  EXPECT_TRUE(write("b"));
  EXPECT_EQ(agreed.size(), 2);
}

class Founding : public Story {
 protected:
  Founding() : Story(3) {}
};

TEST_F(Founding, WaitsForEveryListedVoter) {
  start({1, 2, 4});
  world.run_for(5s);
  EXPECT_EQ(leader(), 0);
  EXPECT_FALSE(quorum(1).cluster_id().known());
  start(3);
  EXPECT_EQ(await_leader(), 1);
  EXPECT_TRUE(soon([&] { return votes(2) && votes(3) && quorum(4).has_caught_up(); }));
  EXPECT_FALSE(votes(4));
  EXPECT_EQ(quorum(4).cluster_id(), cluster_id);
}

TEST_F(Founding, WaitsForSlowDisks) {
  start({2, 3});
  world.run_for(1s);
  machine(3).drive().afflict({.delay = 2s});
  start(1);
  EXPECT_EQ(await_leader(), 1);
  EXPECT_EQ(quorum(1).epoch().value, 1);
}

TEST_F(Founding, ByBootstrapServersIsOnlyForAListOfOneself) {
  make_spare(2);
  start(2);
  world.run_for(5s);
  EXPECT_EQ(leader(), 0);
  node(1).settings = {
      .is_controller = true, .address = address_of(1), .bootstrap_servers = {{"localhost", 9093}}};
  start(1);
  EXPECT_EQ(await_leader(), 1);
  EXPECT_TRUE(soon([&] { return quorum(2).has_caught_up(); }));
  EXPECT_EQ(voter_ids(2), std::vector{1});
}

TEST_F(Founding, IsCarriedOnIfTheOthersAreWipedBeforeItIsCommitted) {
  start({1, 2, 3});
  ASSERT_TRUE(soon([&] { return node(1).quorum != nullptr && quorum(1).end() > Offset{0}; }));
  wipe(2);
  wipe(3);
  start({2, 3});
  EXPECT_TRUE(write("a"));
  EXPECT_TRUE(soon([&] { return votes(1) && votes(2) && votes(3); }));
}

// Voters 1 to 3, of which 1 leads, and broker 4.
class ThreeVoters : public Story {
 protected:
  ThreeVoters() : Story(3) {}
  void SetUp() override {
    for (const int id : {1, 2, 3, 4}) node(id).settings.bytes_between_snapshots = 1000;
    start({1, 2, 3, 4});
    ASSERT_TRUE(write("first"));
    ASSERT_TRUE(soon([&] { return is_level(2) && is_level(3) && is_level(4); }));
    ASSERT_EQ(leader(), 1);
    epoch = quorum(1).epoch();
  }

  bool all_follow_the_same(std::initializer_list<int> ids) {
    return std::ranges::all_of(ids, [&](int id) { return quorum(id).leader().value == leader(); });
  }

  LeaderEpoch epoch;
};

TEST_F(ThreeVoters, ReplaceAKilledLeaderWithoutWaitingForATimeout) {
  machine(1).crash();
  EXPECT_TRUE(soon([&] { return all_follow_the_same({2, 3, 4}); }, 400ms));
  EXPECT_EQ(quorum(2).epoch(), epoch.next());
}

TEST_F(ThreeVoters, ReplaceASilentLeaderOnlyAfterTheFetchTimeout) {
  const sim::Remedy resume = machine(1).pause();
  world.run_for(1400ms);
  EXPECT_EQ(quorum(2).epoch(), epoch);
  EXPECT_TRUE(soon([&] { return leader() > 1 && all_follow_the_same({2, 3, 4}); }, 1500ms));
  resume();
  EXPECT_TRUE(soon([&] { return all_follow_the_same({1, 2, 3, 4}); }));
  EXPECT_EQ(quorum(1).epoch(), epoch.next());
}

TEST_F(ThreeVoters, HandOverAtOnceAndForGood) {
  propose(1, "last");
  ASSERT_TRUE(soon([&] { return quorum(1).end() > quorum(1).committed(); }));
  const Duration began = world.now();
  run(1, [](const Env& env, Quorum& quorum) { quorum.hand_over(env.clock.after(5s)); });
  EXPECT_LT(world.now() - began, 300ms);
  EXPECT_EQ(acknowledged.back().view(), "last");
  const int second = await_leader(1);
  machine(second).crash();
  EXPECT_EQ(await_leader(second), 5 - second);
}

TEST_F(ThreeVoters, HoldNoElectionForPausesRestartsOrSlowDisks) {
  const sim::Remedy resume = machine(2).pause();
  world.run_for(10s);
  resume();
  world.run_for(2s);
  machine(3).crash();
  start(3);
  world.run_for(2s);

  std::vector<sim::Remedy> resumptions;
  for (const int id : {1, 2, 3}) resumptions.push_back(machine(id).pause());
  world.run_for(10s);
  for (const sim::Remedy& each : resumptions) each();
  world.run_for(2s);

  for (const int id : {1, 2, 3}) machine(id).drive().afflict({.delay = 5s});
  propose(1, "slow");
  EXPECT_TRUE(soon([&] { return acknowledged.size() == 2; }, 1min));
  EXPECT_EQ(quorum(1).epoch(), epoch);
  EXPECT_EQ(leader(), 1);
}

TEST_F(ThreeVoters, ElectALeaderOnDisksSlowerThanEveryTimeout) {
  for (const int id : {2, 3}) machine(id).drive().afflict({.delay = 3s});
  machine(1).crash();
  EXPECT_TRUE(soon([&] { return leader() != 0; }, 1min));
}

TEST_F(ThreeVoters, KeepTheirLeaderAcrossABridge) {
  const sim::Remedy mend = cut({1}, {3});
  world.run_for(10s);
  EXPECT_TRUE(write("across"));
  mend();
  EXPECT_TRUE(soon([&] { return is_level(3); }));
  EXPECT_EQ(quorum(3).epoch(), epoch);
}

TEST_F(ThreeVoters, LeaveALeaderThatCannotAnswerAndCutWhatItAloneHolds) {
  const sim::Remedy mend = cut({1}, {2, 3}, true);
  propose(1, "lost");
  await_leader(1);
  EXPECT_TRUE(write("kept"));
  EXPECT_TRUE(soon([&] { return is_level(4) && !quorum(1).leads(); }));
  mend();
  EXPECT_TRUE(soon([&] { return is_level(1); }));
  EXPECT_EQ(agreed, (std::vector{Bytes{"first"}, Bytes{"kept"}}));
  EXPECT_EQ(acknowledged, agreed);
}

TEST_F(ThreeVoters, BringALaggardUpToDateWithASnapshotInPieces) {
  world.probes().always_take("tiny piece of a snapshot");
  machine(3).crash();
  write_many(50);
  world.run_for(2s);
  start(3);
  EXPECT_TRUE(soon([&] { return is_level(3); }));
  EXPECT_GT(world.probes().count("a metadata snapshot is fetched"), 0);
  EXPECT_FALSE(machine(1).drive().exists(first_segment));

  for (const int id : {1, 2, 3}) machine(id).power_loss();
  start({2, 3});
  EXPECT_TRUE(write("after"));
  EXPECT_TRUE(soon([&] { return is_level(2) && is_level(3); }));
}

TEST_F(ThreeVoters, KeepWhatFollowsAFetchedSnapshotWithoutTheCheckpoint) {
  machine(3).crash();
  write_until_snapshot(1);
  write_until_snapshot(1);
  world.run_for(2s);
  start(3);
  ASSERT_TRUE(soon([&] { return is_level(2) && is_level(3); }));
  ASSERT_EQ(log_of(3)->floor(), quorum(2).end());
  machine(2).crash();
  ASSERT_TRUE(write("only on 1 and 3"));

  stop_cleanly(3);
  machine(1).crash();
  machine(3).drive().remove("data/checkpoint");
  start({2, 3});
  EXPECT_EQ(await_leader(), 3);
  EXPECT_TRUE(soon([&] { return is_level(2) && is_level(3); }));
  EXPECT_EQ(world.probes().count("a metadata snapshot is fetched"), 1);
}

TEST_F(ThreeVoters, KeepALeaderWithRotThatItsSnapshotCovers) {
  machine(3).crash();
  write_until_snapshot(1);
  rot_and_scrub(1, first_segment);
  start(3);
  EXPECT_TRUE(soon([&] { return is_level(3) && !machine(1).drive().exists(first_segment); }));
  EXPECT_EQ(leader(), 1);
  EXPECT_EQ(quorum(1).epoch(), epoch);
}

TEST_F(ThreeVoters, ReadmitEachInTurnAfterAWipe) {
  for (const int id : {1, 2, 3}) {
    wipe(id);
    start(id);
    ASSERT_TRUE(soon([&] { return votes(id) && is_level(id); }));
    ASSERT_TRUE(write(fmt::format("after {}", id)));
  }
  EXPECT_EQ(describe(4)->observers.size(), 1);
}

TEST_F(ThreeVoters, ReadmitOneThatHasLostAnyOfItsFiles) {
  for (const std::string_view path : {snapshot_file, vote_file}) {
    for (const bool is_removed : {false, true}) {
      // Until the log has been trimmed, its snapshot is no loss.
      write_until_snapshot(3);
      write_until_snapshot(3);
      const Uuid before = describe(1)->voters.back().who.directory;
      ASSERT_TRUE(soon([&] { return machine(3).drive().exists(path); }));
      stop_cleanly(3);
      if (is_removed) machine(3).drive().remove(path);
      if (!is_removed) machine(3).drive().flip_bit(path, 200);
      start(3);
      ASSERT_TRUE(soon([&] { return votes(3) && is_level(3); }));
      EXPECT_NE(describe(1)->voters.back().who.directory, before) << path;
    }
  }
}

TEST_F(ThreeVoters, GetNoVoteFromADamagedOne) {
  machine(2).crash();
  ASSERT_TRUE(write("only on 1 and 3"));
  stop_cleanly(3);
  machine(1).crash();
  machine(3).drive().flip_bit(first_segment,
                              8 * machine(3).drive().durable_size(first_segment) - 9);
  start({2, 3});
  world.run_for(10s);
  EXPECT_EQ(leader(), 0);
  start(1);
  EXPECT_TRUE(soon([&] { return is_level(2) && is_level(3) && votes(3); }));
}

TEST_F(ThreeVoters, ReplaceAndReadmitALeaderThatFindsDamage) {
  run(1, [&](const Env&, Quorum&) {
    node(1).folder->find(Quorum::log_topic, 0)->condemn({ErrorCode::corrupt_message, "rot"});
  });
  await_leader(1);
  EXPECT_FALSE(votes(1));
  EXPECT_TRUE(write("after"));
  EXPECT_TRUE(soon([&] { return votes(1) && is_level(1); }));
  EXPECT_TRUE(quorum(1).health());
}

TEST_F(ThreeVoters, StayReachableFromALeaderWhoseDiskHasFailed) {
  machine(1).drive().afflict({.failing = {sim::DiskOperation::sync}});
  propose(1, "fatal");
  EXPECT_EQ(failure_of(1).code, ErrorCode::kafka_storage_error);
  const int next = await_leader(1);
  world.run_for(5s);
  EXPECT_EQ(describe(1)->leader.value, next);
  machine(next).crash();
  world.run_for(5s);
  EXPECT_EQ(leader(), 0);
}

TEST_F(ThreeVoters, LearnAVotersNewAddress) {
  machine(3).crash();
  make_spare(3);
  node(3).settings.address = Address{"node-3", 7000};
  start(3);
  world.run_for(2s);
  EXPECT_EQ(describe(4)->voters.back().who.address.port, 7000);
  machine(1).crash();
  EXPECT_TRUE(write("after"));
}

TEST_F(ThreeVoters, RefuseChangesThatMakeNoSense) {
  const Voter absent{{7}, {{7}}, address_of(7)};
  EXPECT_EQ(add_voter(4, identity_of(2)).code(), ErrorCode::duplicate_voter);
  EXPECT_EQ(add_voter(4, identity_of(4)).code(), ErrorCode::invalid_request);
  EXPECT_EQ(add_voter(4, {.node = {7}}).code(), ErrorCode::invalid_request);
  EXPECT_EQ(add_voter(4, absent).code(), ErrorCode::request_timed_out);
  EXPECT_EQ(remove_voter(4, absent).code(), ErrorCode::voter_not_found);
  EXPECT_EQ(remove_voter(4, {{2}, {{7}}}).code(), ErrorCode::voter_not_found);

  machine(3).crash();
  world.run_for(3s);
  EXPECT_THAT(remove_voter(4, identity_of(2)).error().message, HasSubstr("no majority"));
  EXPECT_EQ(voter_ids(4), (std::vector{1, 2, 3}));
}

TEST_F(ThreeVoters, ShrinkToOneByRemovingTheirLeaders) {
  ASSERT_TRUE(remove_voter(1, identity_of(1)));
  const int second = await_leader(1);
  ASSERT_TRUE(remove_voter(4, identity_of(second)));
  wipe(1);
  start(1);
  world.run_for(10s);
  EXPECT_EQ(voter_ids(1), std::vector{5 - second});
  EXPECT_EQ(remove_voter(4, identity_of(5 - second)).code(), ErrorCode::invalid_request);
  EXPECT_TRUE(write("alone"));
}

TEST_F(ThreeVoters, RefuseANodeOfAnotherClusterByName) {
  wipe(3);
  const QuorumSettings listed = std::exchange(node(3).settings, {.is_controller = true});
  start(3);
  ASSERT_TRUE(soon([&] { return node(3).quorum != nullptr; }));
  const Uuid other = quorum(3).cluster_id();
  machine(3).crash();
  node(3).settings = listed;
  start(3);

  const Error refusal = failure_of(3);
  anomalies.clear();
  EXPECT_EQ(refusal.code, ErrorCode::inconsistent_cluster_id);
  EXPECT_THAT(refusal.message, HasSubstr(to_string(other)));
  EXPECT_THAT(refusal.message, HasSubstr(to_string(cluster_id)));
  EXPECT_TRUE(write("unharmed"));
}

TEST_F(ThreeVoters, NeedAnOperatorOnceAMajorityIsLost) {
  wipe(1);
  wipe(2);
  start({1, 2});
  world.run_for(10s);
  EXPECT_EQ(leader(), 0);

  machine(3).crash();
  world.run(machine(3), [](const Env& env) {
    make_sole_voter(env, *DataFolder::open(env, folder_of(3)).value()).value();
  });
  start(3);
  EXPECT_TRUE(add_voter(3, identity_of(1)));
  EXPECT_TRUE(add_voter(3, identity_of(2)));
  EXPECT_TRUE(write("second"));
  EXPECT_TRUE(soon([&] { return is_level(1) && is_level(2) && is_level(4); }));
  EXPECT_EQ(agreed.size(), 2);
}

TEST_F(ThreeVoters, MakeABrokerStartOverIfRecoveryLosesWhatItHasApplied) {
  machine(3).crash();
  ASSERT_TRUE(write("lost"));
  ASSERT_TRUE(soon([&] { return is_level(4); }));
  wipe(1);
  wipe(2);
  world.run(machine(3), [](const Env& env) {
    make_sole_voter(env, *DataFolder::open(env, folder_of(3)).value()).value();
  });
  start(3);
  EXPECT_THAT(failure_of(4).message, HasSubstr("lacks metadata that was committed"));

  agreed.pop_back();
  machine(4).crash();
  start(4);
  EXPECT_TRUE(write("second"));
  EXPECT_TRUE(soon([&] { return is_level(4); }));
}

TEST_F(ThreeVoters, MakeABrokerStartOverIfRecoveryLeavesItAheadOfTheSnapshot) {
  machine(3).crash();
  write_many(60);
  ASSERT_TRUE(soon([&] { return is_level(4); }));
  const sim::Remedy mend = cut({4}, {3});
  wipe(1);
  wipe(2);
  world.run(machine(3), [](const Env& env) {
    make_sole_voter(env, *DataFolder::open(env, folder_of(3)).value()).value();
  });
  agreed.resize(1);
  start(3);
  write_until_snapshot(3);
  write_until_snapshot(3);
  world.run_for(2s);
  ASSERT_LT(quorum(3).end(), quorum(4).committed());
  mend();
  EXPECT_THAT(failure_of(4).message, HasSubstr("lacks metadata that was committed"));

  machine(4).crash();
  start(4);
  EXPECT_TRUE(soon([&] { return is_level(4); }));
}

}  // namespace
}  // namespace reprise
