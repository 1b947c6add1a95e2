#include "net/admin/rebalance.hpp"

#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace reprise::admin {
namespace {

using testing::HasSubstr;
using Loads = std::map<NodeId, int>;

Racks any_brokers(int most_racks) {
  Racks racks;
  for (int id = *rc::gen::inRange(2, 8); id > 0; --id) {
    racks[NodeId{id}] = std::to_string(*rc::gen::inRange(0, most_racks));
  }
  return racks;
}

// On the first few brokers, as in a cluster that has grown. One broker always lacks each partition.
Placement any_placement(const Racks& racks) {
  const int used = *rc::gen::inRange<int>(2, static_cast<int>(racks.size()) + 1);
  Placement placement;
  for (int index = *rc::gen::inRange(0, 40); index > 0; --index) {
    std::vector<NodeId>& replicas = placement[{*rc::gen::element("a", "b", "c"), index}];
    for (int draws = *rc::gen::inRange(1, used); draws > 0; --draws) {
      const NodeId broker{*rc::gen::inRange(1, used + 1)};
      if (!is_among(broker, replicas)) replicas.push_back(broker);
    }
  }
  return placement;
}

Placement after(Placement placement, const Placement& plan) {
  for (const auto& [name, replicas] : plan) placement.at(name) = replicas;
  return placement;
}

Loads loads_of(const Placement& placement, const Racks& racks) {
  Loads loads;
  for (const auto& [broker, rack] : racks) loads[broker] = 0;
  for (const auto& [name, replicas] : placement) {
    for (const NodeId replica : replicas) ++loads.at(replica);
  }
  return loads;
}

int copies_in(const Placement& now, const Placement& plan) {
  int copies = 0;
  for (const auto& [name, replicas] : plan) {
    for (const NodeId replica : replicas) copies += is_among(replica, now.at(name)) ? 0 : 1;
  }
  return copies;
}

std::size_t racks_among(const std::vector<NodeId>& brokers, const Racks& racks) {
  std::set<std::string> names;
  for (const NodeId broker : brokers) names.insert(racks.at(broker));
  return names.size();
}

std::size_t rack_count(const Racks& racks) {
  std::set<std::string> names;
  for (const auto& [broker, rack] : racks) names.insert(rack);
  return names.size();
}

RC_GTEST_PROP(Rebalance, KeepsEveryReplicaAndSpreadsItOverTheRacks, ()) {
  const Racks racks = any_brokers(4);
  const Placement now = any_placement(racks);
  for (const auto& [name, replicas] : after(now, plan_rebalance(now, racks).value())) {
    RC_ASSERT(std::set(replicas.begin(), replicas.end()).size() == now.at(name).size());
    RC_ASSERT(racks_among(replicas, racks) == std::min(replicas.size(), rack_count(racks)));
  }
}

RC_GTEST_PROP(Rebalance, ASecondOneMovesNothing, ()) {
  const Racks racks = any_brokers(4);
  const Placement now = any_placement(racks);
  RC_ASSERT(plan_rebalance(after(now, plan_rebalance(now, racks).value()), racks)->empty());
}

RC_GTEST_PROP(Rebalance, WithoutRacksItIsEvenWithTheFewestCopies, ()) {
  const Racks racks = any_brokers(1);
  const Placement now = any_placement(racks);
  const Placement plan = plan_rebalance(now, racks).value();

  int total = 0;
  std::multiset<int, std::greater<>> fullest_first;
  for (const auto& [broker, load] : loads_of(now, racks)) {
    total += load;
    fullest_first.insert(load);
  }
  const int share = total / static_cast<int>(racks.size());
  int spare = total % static_cast<int>(racks.size());
  int fewest = 0;
  for (const int load : fullest_first) fewest += std::max(load - share - (spare-- > 0 ? 1 : 0), 0);

  RC_ASSERT(copies_in(now, plan) == fewest);
  for (const auto& [broker, load] : loads_of(after(now, plan), racks)) {
    RC_ASSERT(load == share || load == share + 1);
  }
}

RC_GTEST_PROP(Decommission, MovesThatBrokersReplicasAndNoOthers, ()) {
  Racks racks = any_brokers(4);
  const Placement now = any_placement(racks);
  const NodeId leaving{1};
  const Placement plan = plan_decommission(now, racks, leaving).value();
  RC_ASSERT(copies_in(now, plan) == loads_of(now, racks).at(leaving));
  RC_ASSERT(loads_of(after(now, plan), racks).at(leaving) == 0);

  const Racks all = racks;
  racks.erase(leaving);
  for (const auto& [name, replicas] : plan) {
    const std::size_t before = racks_among(now.at(name), all);
    RC_ASSERT(std::set(replicas.begin(), replicas.end()).size() == now.at(name).size());
    RC_ASSERT(racks_among(replicas, racks) >= std::min(before, rack_count(racks)));
  }
}

TEST(Rebalance, ANewBrokerGetsItsShareOfEachTopicAndOfTheLeaders) {
  const Racks racks{{NodeId{1}, ""}, {NodeId{2}, ""}, {NodeId{3}, ""}};
  Placement now;
  for (int index = 0; index < 3; ++index) {
    now[{"orders", index}] = now[{"prices", index}] = {NodeId{1}, NodeId{2}};
  }
  std::map<std::string, int> on_newcomer;
  Loads leads;
  for (const auto& [name, replicas] : after(now, plan_rebalance(now, racks).value())) {
    on_newcomer[name.topic] += is_among(NodeId{3}, replicas) ? 1 : 0;
    ++leads[replicas.front()];
  }
  EXPECT_THAT(on_newcomer, testing::Each(testing::Pair(testing::_, 2)));
  EXPECT_THAT(leads, testing::Each(testing::Pair(testing::_, 2)));
}

TEST(Rebalance, SaysWhyThereIsNoPlan) {
  const Placement now{{{"orders", 0}, {NodeId{1}, NodeId{2}}}};
  const Racks only_first{{NodeId{1}, ""}};
  EXPECT_THAT(plan_rebalance(now, only_first).error().message, HasSubstr("broker 2 is down"));
  EXPECT_THAT(plan_decommission(now, only_first, NodeId{2}).error().message,
              HasSubstr("add a broker first"));
}

}  // namespace
}  // namespace reprise::admin
