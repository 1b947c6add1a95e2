// All times are simulated.
#include <gtest/gtest.h>

#include "core/quorum/quorum.hpp"
#include "tests/core/controller/desk.hpp"
#include "tests/core/controller/office_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

// "orders" is led by a broker beside the controller, and the witness outlives both.
class InOffice : public testing::TestWithParam<int>, public OfficeRig {
 protected:
  InOffice() : OfficeRig(3, {.rebalance_interval = 20s}, GetParam()) {
    const Placement placement{{{leader}, {controller}, {witness}}};
    ask(witness, CreateTopic{.name = "orders", .placement = placement}).value();
  }

  bool witness_sees(int broker, BrokerStatus status, Duration within) {
    const auto has_it = [&] { return node(witness).image.broker({broker})->status == status; };
    return world.run_until(has_it, within);
  }
  bool witness_sees_leader(int broker, Duration within) {
    return world.run_until([&] { return orders_at(witness).leader.value == broker; }, within);
  }
  void add_to_isr(int broker) {
    const PartitionState state = orders_at(witness);
    IsrProposal proposal{orders(), state.leader_epoch, state.partition_epoch};
    for (const NodeId member : state.isr) proposal.isr.push_back({member});
    proposal.isr.push_back({{broker}, node(broker).epoch});
    const ChangeIsrs change{state.leader, node(state.leader.value).epoch, {proposal}};
    ask(witness, change).value();
  }
  PartitionId orders() { return {node(witness).image.topic("orders")->id, 0}; }

  const int controller = controller_for(1);
  const int leader = controller % 3 + 1;
  const int witness = leader % 3 + 1;
};

INSTANTIATE_TEST_SUITE_P(Seeds, InOffice, testing::Values(1, 2, 3));

TEST_P(InOffice, LeavesAHealthyClusterAlone) {
  const Offset before = node(witness).applied;
  world.run_for(1min);
  EXPECT_EQ(node(witness).applied, before);
}

TEST_P(InOffice, AnswersAnyNodeWithRecordsOrARefusal) {
  const Decision first = ask(leader, ReserveProducerIds{{leader}}).value();
  const Decision second = ask(controller, ReserveProducerIds{{controller}}).value();
  EXPECT_EQ(std::get<ProducerIdsReserved>(first.at(0)).end,
            std::get<ProducerIdsReserved>(second.at(0)).first);
  EXPECT_EQ(ask(leader, CreateTopic{"orders"}).error().message, "Topic 'orders' already exists.");
  EXPECT_TRUE(ask(leader, CreateTopic{"trial"}, Effect::validate_only));
  EXPECT_EQ(node(leader).image.topic("trial"), nullptr);
}

TEST_P(InOffice, ReplacesAKilledLeaderWithinASecond) {
  machine(leader).crash();
  EXPECT_TRUE(witness_sees_leader(controller, 1s));
}

TEST_P(InOffice, FencesAKilledPredecessorOnTakingOver) {
  machine(controller).crash();
  EXPECT_TRUE(witness_sees(controller, BrokerStatus::fenced, 2s));
  world.run_for(10s);
  EXPECT_EQ(digits_of(orders_at(witness).isr), fmt::format("{}{}", leader, witness));
}

TEST_P(InOffice, GivesASilentBrokerItsWholeLeaseAndTakesItBack) {
  const sim::Remedy resume = machine(leader).pause();
  EXPECT_FALSE(witness_sees(leader, BrokerStatus::fenced, 5s));
  EXPECT_TRUE(witness_sees_leader(controller, 2s));
  resume();
  ASSERT_TRUE(witness_sees(leader, BrokerStatus::live, 5s));
  add_to_isr(leader);
  EXPECT_TRUE(witness_sees_leader(leader, 21s));
}

TEST_P(InOffice, IsFoundAgainByARequestThatASilentControllerSwallowed) {
  machine(controller).pause();
  const Duration start = world.now();
  EXPECT_TRUE(ask(witness, CreateTopic{"late"}));
  EXPECT_LT(world.now() - start, 8s);
}

TEST_P(InOffice, GrantsARequestOnceThoughItsAnswerIsLost) {
  std::optional<ErrorCode> outcome;
  start(witness, [&](Node& host) {
    const auto answer =
        host.client.ask(CreateTopic{"once"}, Effect::apply, host.env.clock.after(30s));
    outcome = answer.value().decision.code();
  });
  const Offset before = node(controller).quorum.end();
  world.run_until(
      [&] { return node(leader).quorum.end() > before || node(witness).quorum.end() > before; });
  ASSERT_FALSE(outcome);
  machine(controller).crash();
  world.run_until([&] { return outcome.has_value(); });
  EXPECT_EQ(outcome, ErrorCode::none);
}

TEST_P(InOffice, AnswersNothingThatAMajorityDoesNotHold) {
  machine(leader).pause();
  machine(witness).pause();
  EXPECT_EQ(ask(controller, ReserveProducerIds{{controller}}).code(), ErrorCode::request_timed_out);
}

TEST_P(InOffice, TellsARetiredBrokerThatItsLifeIsOver) {
  ASSERT_TRUE(ask(leader, RetireBroker{{leader}, node(leader).epoch}));
  std::optional<ErrorCode> outcome;
  start(leader, [&](Node& host) {
    outcome =
        host.client.heartbeat({leader}, host.epoch, host.applied, host.env.clock.after(5s)).code();
  });
  world.run_until([&] { return outcome.has_value(); });
  EXPECT_EQ(outcome, ErrorCode::stale_broker_epoch);
}

TEST_P(InOffice, ElectsTheLongestLogAfterAPowerCut) {
  ask(witness, EditTopicSettings{"orders", {{{"min.insync.replicas", "3"}}}}).value();
  const PartitionId id = orders();
  for (const int each : {1, 2, 3}) machine(each).power_loss();
  for (const int each : {1, 2, 3}) {
    logs[each] = {LogCondition::sound, {0}, {each == witness ? 9 : 5}};
    boot(each, {id});
  }
  for (const int each : {1, 2, 3}) wait_until_registered(each);
  world.run_for(5s);
  EXPECT_EQ(orders_at(witness).leader.value, witness);
}

TEST_P(InOffice, HoldsAnUncleanElectionOnlyWhileAnOperatorWaits) {
  ask(witness, EditTopicSettings{"orders", {{{"min.insync.replicas", "1"}}}}).value();
  const IsrProposal alone{orders(), {0}, orders_at(witness).partition_epoch, {{{leader}}}};
  ask(witness, ChangeIsrs{{leader}, node(leader).epoch, {alone}}).value();
  machine(leader).crash();
  ASSERT_TRUE(witness_sees_leader(-1, 2s));

  const ElectLeader unclean{{"orders", 0}, Election::unclean};
  EXPECT_EQ(ask(witness, unclean).code(), ErrorCode::eligible_leaders_not_available);
  logs[controller] = {LogCondition::sound, {0}, {5}};
  logs[witness] = {LogCondition::sound, {0}, {9}};
  EXPECT_FALSE(witness_sees_leader(witness, 10s));
  EXPECT_TRUE(ask(witness, unclean));
  EXPECT_EQ(orders_at(witness).leader.value, witness);
}

TEST(LoneController, LetsItsBrokerLeadAgainAtOnceAfterDoubt) {
  OfficeRig rig{1};
  rig.ask(1, CreateTopic{"orders"}).value();
  const PartitionId id{rig.node(1).image.topic("orders")->id, 0};
  rig.machine(1).crash();
  rig.logs[1] = {LogCondition::sound, {0}, {5}};
  rig.boot(1, {id});
  rig.wait_until_registered(1);
  EXPECT_TRUE(rig.world.run_until([&] { return rig.orders_at(1).leader.known(); }, 50ms));
  EXPECT_EQ(rig.orders_at(1).leader_epoch.value, 2);
}

TEST(LoneController, FencesNobodyAfterItsOwnPause) {
  OfficeRig rig{1};
  const Offset before = rig.node(1).applied;
  const sim::Remedy resume = rig.machine(1).pause();
  rig.world.run_for(1min);
  resume();
  rig.world.run_for(10s);
  EXPECT_EQ(rig.node(1).applied, before);
}

}  // namespace
}  // namespace reprise
