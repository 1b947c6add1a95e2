// Replicas that each compact their own log. Where a story is told twice, the second time is without
// the safeguard, and shows what that is for.
#include <gmock/gmock.h>

#include "tests/core/cleaner/trio.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

// Whether the story, which says if all went well, does so with the safeguard and only with it.
void expect_need_for(Safeguard safeguard, const std::function<bool(Trio&)>& story) {
  with_trio({}, [&](Trio& trio) { EXPECT_TRUE(story(trio)); });
  with_trio({}, [&](Trio& trio) { EXPECT_FALSE(story(trio)); }, Safeguards{}.without(safeguard));
}

TEST(CompactedReplicas, AFollowerCopiesTheGapsAndTheEpochsThatBeginInThem) {
  with_trio({}, [](Trio& trio) {
    for (int epoch = 0; epoch < 4; ++epoch) {
      trio.write({fmt::format("a={}", epoch)});
      trio.write({epoch == 0 ? "b=1" : "a=x"});
      trio.elect(0);
    }
    trio.pass(2s);
    ASSERT_THAT(trio.words(0), ElementsAre("b=1", "a=x"));

    trio.catch_up(1);
    trio.restart(1);
    EXPECT_EQ(trio.words(1), trio.words(0));
    for (Offset offset{0}; offset < trio.log(0).end(); offset = offset.next()) {
      EXPECT_EQ(trio.log(1).epochs().at(offset), trio.log(0).epochs().at(offset));
    }
  });
}

TEST(CompactedReplicas, AFollowerRefusesAGapThatItsLeaderHasNotNamed) {
  with_trio({}, [](Trio& trio) {
    trio.write({"a=1"});
    const Batch second = trio.write({"a=2"});
    const PartitionNews news{.leader_epoch = trio[0].leader_epoch(),
                             .from = {0},
                             .leader = {.sparse_below = {2}},
                             .records = second.encode()};
    EXPECT_EQ(trio[1].take(news).code(), ErrorCode::corrupt_message);
  });
}

TEST(CompactedReplicas, ATombstoneStaysUntilEveryReplicaHasCompactedPastIt) {
  with_trio({}, [](Trio& trio) {
    trio.write({"a=1"});
    trio.catch_up(2);
    trio.write({"a", "b=1"});
    trio.pass(20s, {1});
    EXPECT_THAT(trio.words(0), ElementsAre("a", "b=1"));
    EXPECT_THAT(trio.words(1), ElementsAre("a", "b=1"));

    trio.elect(1);
    trio.pass(20s, {0});
    EXPECT_THAT(trio.words(1), ElementsAre("a", "b=1"));

    trio.pass(20s, {0, 2});
    for (const int index : {0, 1, 2}) EXPECT_THAT(trio.words(index), ElementsAre("b=1"));
  });
}

TEST(CompactedReplicas, AFollowerKeepsUpThoughItsOwnLogIsNotDue) {
  TrioPlan plan;
  plan.topic.erase("max.compaction.lag.ms");
  with_trio(plan, [](Trio& trio) {
    trio.write({"a=1", "a", "b=1"});
    trio.log(0).roll();
    trio.pass(20s, {1, 2});
    for (const int index : {0, 1, 2}) EXPECT_THAT(trio.words(index), ElementsAre("b=1"));
  });
}

TEST(CompactedReplicas, OneThatComesBackWithOldDataAfterAPurgeStartsAgain) {
  expect_need_for(Safeguard::cleaned_while_away, [](Trio& trio) {
    trio.write({"a=1"});
    trio.catch_up(2);
    trio.assign({{0}, {1}});
    trio.write({"a", "b=1"});
    trio.pass(20s, {1});
    EXPECT_THAT(trio.words(0), ElementsAre("b=1"));

    trio.assign({{0}, {1}, {2}});
    trio.catch_up(2);
    return trio.table(2) == Table{{"b", "1"}};
  });
}

TEST(CompactedReplicas, OneThatCopiedAPurgedLogKnowsOfThePurgeWhenItLeads) {
  expect_need_for(Safeguard::cleaned_while_away, [](Trio& trio) {
    trio.write({"a=1"});
    trio.catch_up(2);
    trio.assign({{0}});
    trio.write({"a", "b=1"});
    trio.pass(10s);

    trio.assign({{0}, {1}, {2}});
    trio.catch_up(1);
    trio.restart(1);
    trio.elect(1);
    trio.catch_up(2);
    return trio.table(2) == Table{{"b", "1"}};
  });
}

TEST(CompactedReplicas, ACopyThatAPurgeOvertakesStartsAgain) {
  expect_need_for(Safeguard::cleaned_while_away, [](Trio& trio) {
    trio.assign({{0}});
    trio.write_in_transaction({7}, {"a=1"});
    trio.end_transaction({7}, true);
    trio.write({"b", "c=1"});
    trio.pass(10s);

    trio.assign({{0}, {1}});
    while (trio.log(1).end() == Offset{0}) trio.fetch(1);
    trio.assign({{0}});
    trio[0].expire(1ms);
    trio.write({"a=2"});
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), Not(Contains("commit")));

    trio.assign({{0}, {1}});
    trio.catch_up(1);
    return !trio.log(1).producers().oldest_open().known();
  });
}

TEST(CompactedReplicas, ARecordThatIsNotCommittedDisplacesNothing) {
  expect_need_for(Safeguard::clean_past_hw, [](Trio& trio) {
    trio.elect(0, {{0}, {1}});
    trio.write({"a=1"});
    trio.pass(250ms);
    trio.catch_up(1);
    trio.write({"a=2"});
    trio.pass(5s);
    const bool has_committed_value = trio.words(0).front() == "a=1";

    trio.elect(1);
    trio.write({"b=1"});
    trio.catch_up(0);
    return has_committed_value && trio.table(0) == trio.table(1);
  });
}

TEST(CompactedReplicas, AMarkerOutlastsItsRecords) {
  expect_need_for(Safeguard::marker_before_data, [](Trio& trio) {
    trio.assign({{0}});
    trio.write_in_transaction({7}, {"a=1"});
    trio.end_transaction({7}, true);
    trio.pass(250ms);
    trio[0].expire(1ms);
    trio.write({"b=1"});
    trio.pass(10s);

    trio.assign({{0}, {1}});
    trio.catch_up(1);
    return !trio.log(1).producers().oldest_open().known();
  });
}

TEST(CompactedReplicas, ACopyKnowsAProducerWhoseRecordsAreAllGone) {
  expect_need_for(Safeguard::producer_state_dropped, [](Trio& trio) {
    const Batch batch =
        batch_from({"a=1"}, trio.env.clock.wall(), Compression::gzip, {{7}, {0}, 0});
    trio[0].append(batch, Acks::all).value();
    trio.write({"a=2"});
    trio.pass(2s);
    trio.catch_up(1);
    trio.elect(1);
    return trio[1].append(batch, Acks::all)->base_offset == Offset{0};
  });
}

TEST(CompactedReplicas, ACopyRecognisesARetryOfAnyBatchThatMayBeInFlight) {
  expect_need_for(Safeguard::producer_state_dropped, [](Trio& trio) {
    const auto numbered = [&](std::int32_t sequence) {
      return batch_from({"a=1"}, trio.env.clock.wall(), Compression::none, {{7}, {0}, sequence});
    };
    for (std::int32_t sequence = 0; sequence < 5; ++sequence) {
      trio[0].append(numbered(sequence), Acks::all).value();
    }
    trio.write({"a=2"});
    trio.pass(2s);
    trio.catch_up(1);
    trio.elect(1);
    const Result<Appended> retried = trio[1].append(numbered(0), Acks::all);
    return retried && retried->base_offset == Offset{0};
  });
}

TEST(CompactedReplicas, AnUncleanElectionMakesThoseThatCompactedPastItStartAgain) {
  with_trio({}, [](Trio& trio) {
    trio.write({"a=1"});
    trio.catch_up(1);
    trio.write({"a=2"});
    trio.write({"b=1"});
    trio.write({"c=1"});
    trio.pass(2s);
    trio.fetch(2);
    ASSERT_THAT(trio.words(2), ElementsAre("a=2"));

    trio.elect(1);
    trio.write({"d=1"});
    for (const int index : {0, 2}) {
      trio.catch_up(index);
      EXPECT_THAT(trio.words(index), ElementsAre("a=1", "d=1"));
    }
  });
}

TEST(CompactedReplicas, AHalfMadeCopyThatMustLeadDropsTheMarksBeyondItsEnd) {
  with_trio({}, [](Trio& trio) {
    trio.assign({{0}});
    trio.write({"a=1"});
    trio.write({"b=1"});
    trio.write({"b", "c=1"});
    trio.pass(10s);
    trio.assign({{0}, {1}});
    while (trio.log(1).end() == Offset{0}) trio.fetch(1);
    ASSERT_GT(trio.log(1).purged_below(), trio.log(1).end());

    trio.elect(1);
    EXPECT_TRUE(trio[1].leads());
    EXPECT_EQ(trio.log(1).saved_marks().purged_below, trio.log(1).end());
  });
}

}  // namespace
}  // namespace reprise
