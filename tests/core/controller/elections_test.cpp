#include <gtest/gtest.h>

#include "tests/core/controller/desk.hpp"

namespace reprise {
namespace {

class ThreeReplicas : public testing::Test, public Desk {
 protected:
  ThreeReplicas() { create("123"); }

  // Broker 1 is the first to be back, and leaves an ISR that is still full.
  void cut_the_power() {
    for (const int broker : {1, 2, 3}) restart_in_doubt(broker);
  }
  void allow_unclean() {
    ask(EditTopicSettings{"orders", {{{"unclean.leader.election.enable", "true"}}}});
  }
};

using Brokers = ThreeReplicas;
using Isr = ThreeReplicas;
using Elections = ThreeReplicas;

LogEnd log_of(int epoch, int end, LogCondition condition = LogCondition::sound) {
  return {condition, {epoch}, {end}};
}

TEST_F(Brokers, GetARisingEpochForEachLifeAndNoneForARepeat) {
  const RegisterBroker life = registration(2);
  ASSERT_EQ(ask(life), "done");
  EXPECT_EQ(epoch_of(2).value, 4);
  ASSERT_EQ(ask(life), "done");
  EXPECT_TRUE(last_decision.empty());
}

TEST_F(Brokers, KeepTheirPlacesOverARestartButNotTheLead) {
  restart(2);
  EXPECT_TRUE(state().partition_epoch == PartitionEpoch{0});
  restart(1);
  EXPECT_EQ(standing(), "leader 2, isr 123");
  EXPECT_EQ(state().leader_epoch.value, 1);
}

TEST_F(Brokers, LeadOnInANewEpochIfNobodyElseCan) {
  set_isr("1");
  restart(1);
  EXPECT_EQ(standing(), "leader 1, isr 1, eligible 23");
  EXPECT_EQ(state().leader_epoch.value, 1);
}

TEST_F(Brokers, WithAnotherFolderWaitForTheOldLeaseAndAreThenInDoubt) {
  RegisterBroker wiped = registration(2);
  wiped.broker.directory = random.uuid();
  EXPECT_EQ(ask(wiped), "DUPLICATE_BROKER_REGISTRATION");
  silence("123");
  ASSERT_EQ(ask(wiped), "done");
  EXPECT_EQ(standing(), "no leader, eligible 13, last 2");
}

TEST_F(Brokers, HandOverEverythingWhenTheyRetire) {
  ASSERT_EQ(ask(RetireBroker{{1}, epoch_of(1)}), "done");
  EXPECT_EQ(standing(), "leader 2, isr 23");
  EXPECT_EQ(image.broker({1})->status, BrokerStatus::stopped);
  ASSERT_EQ(ask(RetireBroker{{1}, epoch_of(1)}), "done");
  EXPECT_TRUE(last_decision.empty());
}

TEST_F(Brokers, AreNotHeardFromAnEarlierLife) {
  const ChangeIsrs shrink = proposal("12");
  restart(1);
  EXPECT_EQ(ask(shrink), "STALE_BROKER_EPOCH");
  EXPECT_EQ(ask(RetireBroker{{1}, shrink.epoch}), "STALE_BROKER_EPOCH");
  EXPECT_EQ(ask(ReportDamage{{1}, shrink.epoch, {orders()}}), "STALE_BROKER_EPOCH");
  EXPECT_EQ(ask(RetireBroker{{9}, {1}}), "BROKER_ID_NOT_REGISTERED");
}

TEST_F(Brokers, AreFencedInOneDecisionThatTouchesOnlyTheirPartitions) {
  ASSERT_EQ(ask(CreateTopic{"wide", 9999, 1}), "done");
  silence("1");
  EXPECT_EQ(last_decision.size(), 1 + 1 + 3333U);
}

TEST_F(Isr, KeepsThoseEligibleThatLeaveItBelowItsMinimum) {
  silence("3");
  EXPECT_EQ(standing(), "leader 1, isr 12");
  silence("2");
  EXPECT_EQ(standing(), "leader 1, isr 1, eligible 2");
  bring_back(3);
  set_isr("13");
  EXPECT_EQ(standing(), "leader 1, isr 13");
}

TEST_F(Isr, IgnoresAProposalForAnEarlierState) {
  const ChangeIsrs late = proposal("1");
  set_isr("12");
  ASSERT_EQ(ask(late), "done");
  EXPECT_TRUE(last_decision.empty());

  grounds.safeguards = Safeguards{}.without(Safeguard::pending_isr_ignored);
  ASSERT_EQ(ask(late), "done");
  EXPECT_EQ(digits_of(state().isr), "1");
}

TEST_F(Isr, RaisesTheEpochForAProposalThatItRefuses) {
  restart(4);
  silence("3");
  for (const char* isr : {"123", "124", "2", "112", ""}) {
    const PartitionEpoch before = state().partition_epoch;
    set_isr(isr);
    EXPECT_EQ(standing(), "leader 1, isr 12") << isr;
    EXPECT_EQ(state().partition_epoch, before.next()) << isr;
  }
  EXPECT_EQ(state().leader_epoch.value, 0);
}

TEST_F(Isr, TakesOneProposalForAPartitionFromARequest) {
  ChangeIsrs twice = proposal("12");
  twice.proposals.push_back(proposal("13").proposals.front());
  ASSERT_EQ(ask(twice), "done");
  EXPECT_EQ(standing(), "leader 1, isr 12");
}

TEST_F(Isr, AdmitsABrokerOnlyInTheLifeInWhichItCaughtUp) {
  set_isr("12");
  ChangeIsrs delayed = proposal("123");
  restart_in_doubt(3);
  ASSERT_EQ(ask(delayed), "done");
  EXPECT_EQ(standing(), "leader 1, isr 12");

  grounds.safeguards = Safeguards{}.without(Safeguard::stale_broker_epoch);
  delayed.proposals[0].partition_epoch = state().partition_epoch;
  ASSERT_EQ(ask(delayed), "done");
  EXPECT_EQ(standing(), "leader 1, isr 123");
}

TEST_F(Isr, DropsADamagedReplicaAndMakesTheLeaderForgetIt) {
  ASSERT_EQ(ask(ReportDamage{{3}, epoch_of(3), {orders(), orders()}}), "done");
  EXPECT_EQ(standing(), "leader 1, isr 12");
  EXPECT_EQ(state().leader_epoch.value, 1);
  ASSERT_EQ(ask(ReportDamage{{1}, epoch_of(1), {orders()}}), "done");
  EXPECT_EQ(standing(), "leader 2, isr 2, last 1");
  EXPECT_EQ(state().leader_epoch.value, 2);
}

TEST_F(Elections, PassOverAReplicaThatMissedCommittedRecords) {
  silence("1");
  silence("23");
  bring_back(1);
  EXPECT_EQ(standing(), "no leader, eligible 23");
  EXPECT_EQ(survey({{1, log_of(0, 5)}}), "");
  bring_back(3);
  EXPECT_EQ(standing(), "leader 3, isr 3, eligible 2");
  EXPECT_EQ(state().leader_epoch.value, 3);
}

TEST_F(Elections, WaitForAGoodCopyWhenTheLastReplicaStandingMayHaveLostItsTail) {
  silence("3");
  silence("2");
  restart_in_doubt(1);
  EXPECT_EQ(survey({{1, log_of(0, 5)}}), "");
  EXPECT_EQ(standing(), "no leader, eligible 2, last 1");
  restart(2);
  EXPECT_EQ(standing(), "leader 2, isr 2, last 1");
}

TEST_F(Elections, TrustTheLastReplicaStandingWithoutTheSafeguard) {
  grounds.safeguards = Safeguards{}.without(Safeguard::last_replica_standing);
  silence("23");
  silence("1");
  restart(2);
  EXPECT_EQ(standing(), "no leader, eligible 1");
  restart_in_doubt(1);
  EXPECT_EQ(standing(), "leader 1, isr 1");
}

TEST_F(Elections, WaitForAllWhoWereLastEligibleAndTakeTheHighestLog) {
  cut_the_power();
  ASSERT_EQ(standing(), "no leader, last 23");
  silence("13");
  EXPECT_EQ(survey({{2, log_of(0, 9)}}), "");
  bring_back(3);
  EXPECT_EQ(survey({{2, log_of(0, 9)}, {3, log_of(1, 7, LogCondition::unknown)}}), "23");
  EXPECT_EQ(standing(), "no leader, last 23");
  survey({{2, log_of(0, 9)}, {3, log_of(1, 7)}});
  EXPECT_EQ(standing(), "leader 3, isr 3, last 2");
}

TEST_F(Elections, TakeTheSoundestOfEqualLogs) {
  cut_the_power();
  silence("1");
  survey({{2, log_of(0, 9, LogCondition::flawed)}, {3, log_of(0, 9)}});
  EXPECT_EQ(state().leader.value, 3);
}

TEST_F(Elections, TakeAnyReplicaThatExtendsTheWinnersLog) {
  cut_the_power();
  survey({{1, log_of(0, 12)}, {2, log_of(0, 9)}, {3, log_of(0, 7)}});
  EXPECT_EQ(standing(), "leader 1, isr 1, last 23");
}

TEST_F(Elections, WaitOnlyBrieflyForAReplicaThatWasNotEligible) {
  cut_the_power();
  const std::map<int, LogEnd> logs{{2, log_of(0, 9)}, {3, log_of(0, 7)}};
  EXPECT_EQ(survey(logs), "123");
  EXPECT_EQ(standing(), "no leader, last 23");
  now += std::chrono::seconds{1};
  survey(logs);
  EXPECT_EQ(standing(), "leader 2, isr 2, last 3");
}

TEST_F(Elections, NeverLetAnEmptyLogWipeOutAReplicaThatIsAway) {
  cut_the_power();
  silence("1");
  const std::map<int, LogEnd> logs{{1, log_of(0, 95)}, {2, log_of(-1, 0)}, {3, log_of(-1, 0)}};
  survey(logs);
  now += std::chrono::hours{1};
  survey(logs);
  EXPECT_EQ(standing(), "no leader, last 23");
  EXPECT_FALSE(warnings.empty());
  bring_back(1);
  survey(logs);
  EXPECT_EQ(standing(), "leader 1, isr 1, last 23");
}

TEST_F(Elections, StayOffWhileTheHighestLogIsUnusable) {
  cut_the_power();
  const std::map<int, LogEnd> logs{
      {1, log_of(0, 7)}, {2, log_of(0, 9, LogCondition::unusable)}, {3, log_of(0, 5)}};
  survey(logs);
  EXPECT_EQ(standing(), "no leader, last 23");
  EXPECT_EQ(warnings.size(), 1U);
  unclean_demanded.insert(orders());
  EXPECT_EQ(survey(logs), "123");
  EXPECT_EQ(standing(), "leader 1, isr 1");
}

TEST_F(Elections, DistrustAnAnswerFromAnEarlierLifeOrEpoch) {
  cut_the_power();
  silence("1");
  for (const bool restarts : {true, false}) {
    Survey round{grounds, unclean_demanded};
    const LogEndsRequest request = round.questions({orders()}).at({2}).front();
    apply(round.hear({2}, request, {epoch_of(2), {log_of(0, 9)}}, now).decision);
    if (restarts) {
      restart_in_doubt(2);
    } else {
      ask(ReportDamage{{2}, epoch_of(2), {orders()}});
    }
    apply(round.hear({3}, request, {epoch_of(3), {log_of(0, 7)}}, now).decision);
    EXPECT_EQ(standing(), "no leader, last 23");
  }
}

TEST_F(Elections, AskInBatches) {
  ASSERT_EQ(ask(CreateTopic{.name = "wide", .placement = Placement(2500, brokers("1"))}), "done");
  std::set<PartitionId> all;
  for (std::int32_t index = 0; index < 2500; ++index) all.insert({image.topic("wide")->id, index});
  ASSERT_EQ(ask(RegisterBroker{registration(1).broker, {all.begin(), all.end()}}), "done");
  EXPECT_EQ(Survey(grounds, unclean_demanded).questions(all).at({1}).size(), 3U);
}

TEST_F(Elections, TakeTheBestRunningReplicaWhereUncleanOnesAreAllowed) {
  ask(EditTopicSettings{"orders", {{{"min.insync.replicas", "1"}}}});
  set_isr("1");
  silence("1");
  const std::map<int, LogEnd> logs{{2, log_of(0, 4)}, {3, log_of(0, 6)}};
  EXPECT_EQ(survey(logs), "");
  allow_unclean();
  EXPECT_EQ(survey(logs), "23");
  EXPECT_EQ(standing(), "leader 3, isr 3");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_F(Elections, AreCleanWhereTheyCanBeThoughUncleanOnesAreAllowed) {
  allow_unclean();
  cut_the_power();
  survey({{1, log_of(5, 20)}, {2, log_of(0, 9)}, {3, log_of(0, 7)}});
  EXPECT_EQ(standing(), "leader 2, isr 2, last 3");
}

TEST_F(Elections, AreUncleanByTheTopicOverTheClusterOverTheFile) {
  const std::string name = "unclean.leader.election.enable";
  silence("1");
  silence("23");
  bring_back(1);
  file[name] = "true";
  EXPECT_EQ(survey({}), "1");
  ASSERT_EQ(ask(EditBrokerSettings{{}, {{{name, "false"}}}}), "done");
  EXPECT_EQ(survey({}), "");
  allow_unclean();
  EXPECT_EQ(survey({}), "1");
}

TEST_F(Elections, OnRequestFailAsKafkasDo) {
  const ElectLeader preferred{{"orders", 0}, Election::preferred};
  const ElectLeader unclean{{"orders", 0}, Election::unclean};
  EXPECT_EQ(ask(ElectLeader{{"orders", 1}}), "UNKNOWN_TOPIC_OR_PARTITION");
  EXPECT_EQ(ask(preferred), "ELECTION_NOT_NEEDED");
  EXPECT_EQ(ask(unclean), "ELECTION_NOT_NEEDED");
  restart_in_doubt(1);
  EXPECT_EQ(ask(preferred), "PREFERRED_LEADER_NOT_AVAILABLE");
  set_isr("123");
  EXPECT_EQ(ask(preferred), "done");
  EXPECT_EQ(standing(), "leader 1, isr 123");
  silence("123");
  EXPECT_EQ(ask(unclean), "ELIGIBLE_LEADERS_NOT_AVAILABLE");
}

TEST_F(Elections, ReturnLeadershipARoundAtATime) {
  ASSERT_EQ(ask(CreateTopic{.name = "wide", .placement = Placement(1500, brokers("12"))}), "done");
  restart(1);
  for (const std::size_t moved : {1000, 501, 0}) {
    apply(rebalance(grounds));
    EXPECT_EQ(last_decision.size(), moved);
  }
  EXPECT_EQ(state().leader.value, 1);
}

}  // namespace
}  // namespace reprise
