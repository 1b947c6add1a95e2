#include "core/group/assignor.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace reprise {
namespace {

using Plan = std::vector<PartitionSet>;
using TopicsToAssign = std::vector<TopicToAssign>;

TopicId numbered_topic(std::size_t number) {
  return {{1, static_cast<std::uint8_t>(number >> 8), static_cast<std::uint8_t>(number)}};
}

std::vector<std::size_t> everybody(std::size_t members) {
  std::vector<std::size_t> all(members);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TopicsToAssign shared_by(std::size_t members, const std::vector<std::int32_t>& sizes) {
  TopicsToAssign topics;
  topics.reserve(sizes.size());
  for (const std::int32_t size : sizes) {
    topics.push_back({numbered_topic(topics.size()), size, everybody(members)});
  }
  return topics;
}

Plan uniform_after(const Plan& before, const TopicsToAssign& topics) {
  std::vector<const PartitionSet*> pointers;
  pointers.reserve(before.size());
  for (const PartitionSet& partitions : before) pointers.push_back(&partitions);
  return assign_uniformly(topics, pointers);
}

// "a0 a1 b0" for each member.
std::vector<std::string> spelled(const Plan& plan) {
  std::vector<std::string> members;
  for (const PartitionSet& partitions : plan) {
    std::string& text = members.emplace_back();
    for (const auto& [topic, index] : partitions) {
      text += fmt::format("{}{:c}{}", text.empty() ? "" : " ", 'a' + topic.bytes[2], index);
    }
  }
  return members;
}

std::size_t moves_between(const Plan& before, const Plan& after) {
  std::size_t moves = 0;
  for (std::size_t member = 0; member < before.size(); ++member) {
    for (const PartitionId& had : before[member]) moves += after[member].contains(had) ? 0 : 1;
  }
  return moves;
}

// What is wrong with the plan, if anything.
std::string flaw_in(const Plan& plan, const TopicsToAssign& topics, bool must_be_even) {
  std::map<PartitionId, std::size_t> owners;
  for (std::size_t member = 0; member < plan.size(); ++member) {
    for (const PartitionId& partition : plan[member]) {
      if (!owners.emplace(partition, member).second) return "two owners";
    }
  }
  for (const TopicToAssign& topic : topics) {
    std::size_t least = SIZE_MAX;
    for (const std::size_t member : topic.subscribers) least = std::min(least, plan[member].size());
    for (std::int32_t index = 0; index < topic.partitions; ++index) {
      const auto owner = owners.extract({topic.id, index});
      if (!owner) return "no owner";
      if (!std::ranges::binary_search(topic.subscribers, owner.mapped())) return "no subscriber";
      if (must_be_even && plan[owner.mapped()].size() > least + 1) return "uneven";
    }
  }
  return owners.empty() ? "" : "no such partition";
}

TopicsToAssign any_topics(std::size_t members) {
  TopicsToAssign topics(*rc::gen::inRange<std::size_t>(0, 7));
  for (std::size_t at = 0; at < topics.size(); ++at) {
    topics[at] = {.id = numbered_topic(at), .partitions = *rc::gen::inRange(1, 20)};
    const std::size_t surely = *rc::gen::inRange<std::size_t>(0, members);
    for (std::size_t member = 0; member < members; ++member) {
      if (*rc::gen::arbitrary<bool>() || member == surely) topics[at].subscribers.push_back(member);
    }
  }
  return topics;
}

// Some partitions have no owner.
Plan any_plan(const TopicsToAssign& topics, std::size_t members) {
  Plan plan(members + 1);
  for (const TopicToAssign& topic : topics) {
    for (std::int32_t index = 0; index < topic.partitions; ++index) {
      plan[*rc::gen::inRange<std::size_t>(0, members + 1)].insert({topic.id, index});
    }
  }
  plan.pop_back();
  return plan;
}

TEST(RangeAssignor, GivesEqualNumbersOfEqualTopicsToOneMember) {
  EXPECT_THAT(spelled(assign_ranges(shared_by(3, {4, 4}), 3)),
              testing::ElementsAre("a0 a1 b0 b1", "a2 b2", "a3 b3"));
}

TEST(RangeAssignor, LeavesSpareMembersIdle) {
  EXPECT_THAT(spelled(assign_ranges(shared_by(3, {2}), 3)), testing::ElementsAre("a0", "a1", ""));
}

RC_GTEST_PROP(RangeAssignor, GivesEachPartitionToOneSubscriber, ()) {
  const std::size_t members = *rc::gen::inRange<std::size_t>(1, 9);
  const TopicsToAssign topics = any_topics(members);
  RC_ASSERT(flaw_in(assign_ranges(topics, members), topics, false).empty());
}

TEST(UniformAssignor, SpreadsEachTopicOverTheMembers) {
  const Plan alone = uniform_after(Plan(1), shared_by(1, {2, 2}));
  const auto halves = testing::ElementsAre("a0 b0", "a1 b1");
  EXPECT_THAT(spelled(uniform_after({alone[0], {}}, shared_by(2, {2, 2}))), halves);
  EXPECT_THAT(spelled(uniform_after(Plan(2), shared_by(2, {2, 2}))), halves);
}

TEST(UniformAssignor, SparesAMemberWhoAloneCanReadATopic) {
  const TopicsToAssign topics{{numbered_topic(0), 3, {0, 1}}, {numbered_topic(1), 3, {0}}};
  EXPECT_THAT(spelled(uniform_after(Plan(2), topics)),
              testing::ElementsAre("b0 b1 b2", "a0 a1 a2"));
}

RC_GTEST_PROP(UniformAssignor, IsEvenWhateverWasBeforeAndThenMovesNothing, ()) {
  const std::size_t members = *rc::gen::inRange<std::size_t>(1, 9);
  const Plan before = any_plan(any_topics(members), members);
  const TopicsToAssign topics = any_topics(members);
  const Plan plan = uniform_after(before, topics);
  RC_ASSERT(flaw_in(plan, topics, true) == std::string{});
  RC_ASSERT(moves_between(plan, uniform_after(plan, topics)) == std::size_t{0});
}

RC_GTEST_PROP(UniformAssignor, MovesTheFewestPossibleAmongEqualSubscriptions, ()) {
  const std::size_t members = *rc::gen::inRange<std::size_t>(1, 9);
  const auto sizes = *rc::gen::container<std::vector<std::int32_t>>(3, rc::gen::inRange(1, 30));
  const TopicsToAssign topics = shared_by(members, sizes);
  const Plan before = any_plan(topics, members);

  // At best, those who had the most get the shares that are one larger.
  const auto total = static_cast<std::size_t>(std::reduce(sizes.begin(), sizes.end()));
  Plan richest_first = before;
  std::ranges::sort(richest_first, std::greater{}, &PartitionSet::size);
  std::size_t fewest = 0;
  for (std::size_t rank = 0; rank < members; ++rank) {
    const std::size_t share = total / members + (rank < total % members ? 1 : 0);
    fewest += richest_first[rank].size() - std::min(richest_first[rank].size(), share);
  }
  RC_ASSERT(moves_between(before, uniform_after(before, topics)) == fewest);
}

TEST(UniformAssignor, TakesOnlyANewcomersShareFromALargeGroup) {
  const std::vector<std::int32_t> sizes(100, 100);
  Plan before = uniform_after(Plan(499), shared_by(499, sizes));
  before.emplace_back();
  const Plan after = uniform_after(before, shared_by(500, sizes));
  EXPECT_EQ(flaw_in(after, shared_by(500, sizes), true), "");
  EXPECT_EQ(moves_between(before, after), 20U);
}

TEST(UniformAssignor, EvensOutALargeGroupWhoseSubscriptionsAllDiffer) {
  TopicsToAssign topics = shared_by(200, std::vector<std::int32_t>(100, 100));
  for (std::size_t at = 0; at < topics.size(); ++at) {
    std::erase_if(topics[at].subscribers, [&](std::size_t member) { return member > 2 * at + 1; });
  }
  Plan before = uniform_after(Plan(1), shared_by(1, std::vector<std::int32_t>(100, 100)));
  before.resize(200);
  EXPECT_EQ(flaw_in(uniform_after(before, topics), topics, true), "");
}

}  // namespace
}  // namespace reprise
