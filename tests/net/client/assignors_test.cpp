#include "net/client/assignors.hpp"

#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace reprise::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ClassicAssignors, RangeGivesTheFirstMembersTheLongerRuns) {
  const std::vector<Share> shares = share_out(
      AssignmentStrategy::range, {{{"a", "b"}}, {{"a", "b"}}, {{"gone"}}}, {{"a", 3}, {"b", 1}});
  EXPECT_THAT(shares[0].partitions,
              ElementsAre(TopicPartition{"a", 0}, TopicPartition{"a", 1}, TopicPartition{"b", 0}));
  EXPECT_THAT(shares[1].partitions, ElementsAre(TopicPartition{"a", 2}));
  EXPECT_THAT(shares[2].partitions, IsEmpty());
}

TEST(ClassicAssignors, OfTwoClaimsTheLaterCounts) {
  const std::vector<Claim> claims{{{"a"}, {{"a", 0}}, 3}, {{"a"}, {{"a", 0}}, 5}};
  const std::vector<Share> shares =
      share_out(AssignmentStrategy::cooperative_sticky, claims, {{"a", 1}});
  EXPECT_THAT(shares[0].partitions, IsEmpty());
  EXPECT_THAT(shares[1].partitions, ElementsAre(TopicPartition{"a", 0}));
}

// Returns whether another round is needed.
bool play_round(std::vector<Claim>& claims, const PartitionCounts& counts) {
  const std::vector<Share> shares =
      share_out(AssignmentStrategy::cooperative_sticky, claims, counts);
  for (std::size_t taker = 0; taker < claims.size(); ++taker) {
    for (const TopicPartition& partition : shares[taker].partitions) {
      RC_ASSERT(claims[taker].topics.contains(partition.topic));
      for (const Claim& other : claims) {
        RC_ASSERT(&other == &claims[taker] || !other.owned.contains(partition));
      }
    }
  }
  for (std::size_t i = 0; i < claims.size(); ++i) claims[i].owned = shares[i].partitions;
  return shares.front().is_provisional;
}

void expect_whole_and_fair(const std::vector<Claim>& claims, const PartitionCounts& counts) {
  for (const auto& entry : counts) {
    const std::string& topic = entry.first;
    const auto wants = [&](const Claim& claim) { return claim.topics.contains(topic); };
    for (TopicPartition partition{topic, 0}; partition.partition < entry.second;
         ++partition.partition) {
      const auto owns = [&](const Claim& claim) { return claim.owned.contains(partition); };
      RC_ASSERT(std::ranges::count_if(claims, owns) ==
                (std::ranges::any_of(claims, wants) ? 1 : 0));
      const auto owner = std::ranges::find_if(claims, owns);
      for (const Claim& other : claims) {
        if (wants(other)) {
          RC_ASSERT(owner->owned.size() <= other.owned.size() + 1);
        }
      }
    }
  }
}

RC_GTEST_PROP(ClassicAssignors, CooperativeRoundsNeverTakeWhatIsOwnedAndComeToRest, ()) {
  PartitionCounts counts;
  for (const char* topic : {"a", "b", "c"}) counts[topic] = *rc::gen::inRange(1, 9);
  std::vector<Claim> claims;
  for (int change = *rc::gen::inRange(1, 8); change > 0; --change) {
    if (claims.size() > 1 && *rc::gen::arbitrary<bool>()) claims.erase(claims.begin());
    claims.emplace_back();
    for (const auto& [topic, count] : counts) {
      if (*rc::gen::arbitrary<bool>()) claims.back().topics.insert(topic);
    }

    for (int rounds = 1; play_round(claims, counts); ++rounds) RC_ASSERT(rounds < 10);
    expect_whole_and_fair(claims, counts);
    const std::vector<Claim> at_rest = claims;
    RC_ASSERT(!play_round(claims, counts) && claims == at_rest);
  }
}

TEST(ClassicMessages, SurviveTheWireAndReadOtherClientsOldestLayout) {
  const Claim claim{{"a", "b"}, {{"a", 1}, {"b", 0}}, 7};
  EXPECT_EQ(read_claim(write_claim(claim)).value(), claim);
  const Share share{{{"a", 1}}, PartitionCounts{{"a", 2}}, true};
  EXPECT_EQ(read_share(write_share(share)).value(), share);

  using namespace std::string_literals;
  EXPECT_EQ(read_claim(Bytes{"\0\0\0\0\0\1\0\1a\xff\xff\xff\xff"s}).value(), Claim{{"a"}});
  EXPECT_EQ(read_share(Bytes{"\0\0\0\0\0\0\0\0\0\2hi"s}).value(), Share{});
  EXPECT_FALSE(read_claim(Bytes{"\0\0\0\0\0\1"s}));
}

}  // namespace
}  // namespace reprise::client
