#include "core/quorum/quorum.hpp"

#include <gmock/gmock.h>

#include "sim/world/world.hpp"

namespace reprise {
namespace {

TEST(Raft, LeadsOnlyWithAMajorityOfThisEpochsVotes) {
  Raft raft{{1}, {{1}, {2}, {3}}, {.epoch = {4}}};
  EXPECT_EQ(raft.campaign(), (Vote{{5}, {1}}));
  raft.on_vote_granted({1}, {5}, {10});
  raft.on_vote_granted({1}, {5}, {10});
  raft.on_vote_granted({2}, {4}, {10});
  raft.on_vote_granted({9}, {5}, {10});
  EXPECT_FALSE(raft.leads());
  raft.on_vote_granted({3}, {5}, {10});
  EXPECT_TRUE(raft.leads());
}

TEST(Raft, CommitsNothingUntilAnEntryOfItsOwnIsOnAMajority) {
  Raft raft{{1}, {{1}, {2}, {3}}, {}};
  const LeaderEpoch epoch = raft.campaign().epoch;
  raft.on_vote_granted({1}, epoch, {10});
  raft.on_vote_granted({2}, epoch, {10});

  raft.on_synced({1}, {12});
  raft.on_synced({2}, {10});
  EXPECT_EQ(raft.committed().value, 0);
  EXPECT_FALSE(raft.is_established());

  raft.on_synced({3}, {11});
  EXPECT_EQ(raft.committed().value, 11);
  EXPECT_TRUE(raft.is_established());
}

class LoneVoter : public testing::Test {
 protected:
  // Ends in a power loss.
  Result<void> live(const std::function<void(Quorum&, DataFolder&)>& body) {
    Result<void> outcome;
    world.run(machine, [&](const Env& env) {
      const auto folder =
          DataFolder::open(env, {"data", {1}, 4096, std::chrono::seconds{5}}).value();
      const auto quorum = Quorum::open(env, *folder);
      if (quorum) return body(**quorum, *folder);
      outcome = quorum.error();
    });
    machine.power_loss();
    return outcome;
  }

  sim::World world{{.rare_turns = false}};
  sim::Machine& machine = world.machine("voter");
};

TEST_F(LoneVoter, KeepsItsClusterAndWhatWasCommittedThroughPowerLosses) {
  Uuid cluster_id;
  ASSERT_TRUE(live([&](Quorum& quorum, DataFolder&) {
    cluster_id = quorum.cluster_id();
    quorum.propose({Bytes{"a"}, Bytes{"b"}}).value();
    quorum.wait_until_committed(quorum.end()).value();
  }));
  ASSERT_TRUE(live([&](Quorum& quorum, DataFolder& folder) {
    EXPECT_EQ(quorum.cluster_id(), cluster_id);
    EXPECT_EQ(quorum.read({0})->entries, (std::vector{Bytes{"a"}, Bytes{"b"}}));
    EXPECT_EQ(folder.find(Quorum::log_topic, 0)->epochs().latest().epoch.value, 2);
  }));
}

TEST_F(LoneVoter, FoundsNoNewClusterOverExistingPartitions) {
  ASSERT_TRUE(live(
      [](Quorum&, DataFolder& folder) { folder.create({{7}}, "orders", std::array{0}).value(); }));
  machine.drive().remove("data/__cluster_metadata-0/partition.meta");
  EXPECT_THAT(live([](Quorum&, DataFolder&) {}).error().message,
              testing::HasSubstr("no usable __cluster_metadata-0"));
}

}  // namespace
}  // namespace reprise
