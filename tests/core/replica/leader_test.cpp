#include "core/replica/leader.hpp"

#include <gmock/gmock.h>

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr NodeId broker_a{1};
constexpr NodeId broker_b{2};
constexpr NodeId broker_c{3};

// A takes over with ten records. B is in sync, and C is not.
class NewLeader : public testing::Test {
 protected:
  void hears(NodeId follower, std::int64_t held, std::int64_t life = 1) {
    leader.on_follower(follower, {life}, {held}, now);
  }

  void learns(std::vector<NodeId> isr) {
    state.isr = std::move(isr);
    state.partition_epoch = state.partition_epoch.next();
    leader.on_state(state, now);
  }

  // Empty if it proposes nothing new.
  std::vector<NodeId> proposes(std::int64_t high_watermark) {
    const auto is_live = [&](NodeId /*broker*/, BrokerEpoch life) { return life == live_life; };
    std::vector<NodeId> members;
    if (!leader.review_isr({high_watermark}, now, 10s, is_live)) return members;
    for (const IsrMember& member : leader.proposal().value_or(std::vector<IsrMember>{})) {
      members.push_back(member.broker);
    }
    return members;
  }

  std::int64_t committable() const { return leader.highest_committable({100}).value; }

  Instant now;
  BrokerEpoch live_life{1};
  PartitionState state{.replicas = {broker_a, broker_b, broker_c},
                       .isr = {broker_a, broker_b},
                       .leader = broker_a,
                       .min_isr = 2};
  Leader leader{{}, state, {10}, now};
};

TEST_F(NewLeader, CommitsOnlyWhatAllInSyncHold) {
  EXPECT_EQ(committable(), -1);
  hears(broker_b, 7);
  hears(broker_c, 2);
  EXPECT_EQ(committable(), 7);
  EXPECT_EQ(leader.highest_committable({5}).value, 5);
}

TEST_F(NewLeader, CommitsNothingWithTooFewInSync) {
  hears(broker_b, 10);
  learns({broker_a});
  EXPECT_EQ(committable(), -1);
}

TEST_F(NewLeader, IgnoresAReportThatWasOvertaken) {
  hears(broker_b, 9);
  hears(broker_b, 7);
  EXPECT_EQ(committable(), 9);
}

TEST_F(NewLeader, ForgetsWhatAFollowerHeldInAnEarlierLife) {
  hears(broker_b, 9);
  hears(broker_b, 4, 2);
  hears(broker_b, 10, 1);
  EXPECT_EQ(committable(), 4);
}

TEST_F(NewLeader, AdmitsAFollowerOnlyFromTheStartOfItsEpoch) {
  hears(broker_c, 5);
  EXPECT_THAT(proposes(5), IsEmpty());
  hears(broker_c, 10);
  EXPECT_THAT(proposes(5), ElementsAre(broker_a, broker_b, broker_c));
}

TEST_F(NewLeader, AdmitsNoFollowerThatHasRestartedSinceItCaughtUp) {
  hears(broker_c, 10);
  live_life = {2};
  EXPECT_THAT(proposes(10), IsEmpty());
}

TEST_F(NewLeader, WaitsAMomentForAFollowerThatIsCloseBehind) {
  leader.on_written({20}, now);
  hears(broker_b, 20);
  now += 200ms;
  hears(broker_c, 15);
  EXPECT_THAT(proposes(20), IsEmpty());
  leader.on_written({30}, now);
  hears(broker_b, 30);
  EXPECT_EQ(committable(), 15);

  now += 2s;
  EXPECT_THAT(proposes(20), IsEmpty());
  EXPECT_EQ(committable(), 30);
}

TEST_F(NewLeader, WaitsForAProposedMemberUntilTheOutcomeIsKnown) {
  hears(broker_c, 10);
  ASSERT_THAT(proposes(10), ElementsAre(broker_a, broker_b, broker_c));
  leader.on_written({20}, now);
  hears(broker_b, 20);
  EXPECT_EQ(committable(), 10);
  learns({broker_a, broker_b});
  EXPECT_EQ(committable(), 20);
}

TEST_F(NewLeader, WaitsForAMemberThatItHasOnlyProposedToDrop) {
  hears(broker_b, 10);
  leader.on_written({20}, now);
  now += 11s;
  ASSERT_THAT(proposes(10), ElementsAre(broker_a));
  EXPECT_EQ(committable(), 10);
}

TEST_F(NewLeader, KeepsAFollowerThatIsAlwaysALittleBehind) {
  for (std::int64_t end = 11; end < 50; ++end) {
    leader.on_written({end}, now);
    now += 3s;
    hears(broker_b, end - 1);
    ASSERT_THAT(proposes(end - 1), IsEmpty());
  }
}

TEST_F(NewLeader, KeepsASilentFollowerWhileThereIsNothingToFetch) {
  hears(broker_b, 10);
  now += 1h;
  EXPECT_THAT(proposes(10), IsEmpty());
}

TEST_F(NewLeader, DoesNotReadmitAFollowerThatLagsAtAFrozenWatermark) {
  hears(broker_b, 10);
  leader.on_written({20}, now);
  now += 11s;
  learns({broker_a});
  EXPECT_THAT(proposes(10), IsEmpty());
}

}  // namespace
}  // namespace reprise
