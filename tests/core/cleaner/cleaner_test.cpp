// One replica and its cleaner.
#include <gmock/gmock.h>

#include "tests/core/cleaner/trio.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TrioPlan alone_with(const SettingValues& topic) {
  TrioPlan plan = TrioPlan::alone();
  for (const auto& [name, value] : topic) plan.topic[name] = value;
  return plan;
}

constexpr const char* never = "9223372036854775807";

TEST(Cleaner, KeepsTheLastValueOfEachKeyAtItsOffset) {
  with_trio(TrioPlan::alone(), [](Trio& trio) {
    trio.write({"a=1", "b=1"});
    trio.write({"b=2", "c=1", "a=2"}, Compression::lz4);
    trio.write({"a=3"});
    trio.pass(2s);
    EXPECT_THAT(trio.words(0), ElementsAre("b=2", "c=1", "a=3"));
    const Batch thinned = trio.batches(0).front();
    EXPECT_EQ(thinned.header.base_offset.value, 2);
    EXPECT_EQ(thinned.header.last_offset().value, 4);
    EXPECT_EQ(thinned.header.compression(), Compression::lz4);
    EXPECT_EQ(trio[0].start_offset().value, 0);
  });
}

TEST(Cleaner, LeavesOtherTopicsAloneAndDoesNothingWhenItIsOff) {
  TrioPlan off = TrioPlan::alone();
  off.cleaner.enabled = false;
  for (const TrioPlan& plan : {off, alone_with({{"cleanup.policy", "delete"}})}) {
    with_trio(plan, [](Trio& trio) {
      trio.write({"a=1", "a=2"});
      trio.log(0).roll();
      trio.pass(5s);
      EXPECT_THAT(trio.words(0), ElementsAre("a=1", "a=2"));
    });
  }
}

TEST(Cleaner, PurgesATombstoneOfAnIdleLogAfterItsHorizonEvenAcrossARestart) {
  TrioPlan plan = alone_with({{"delete.retention.ms", "60000"}});
  sim::World world{{.rare_turns = false}};
  world.run([&](const Env& env) {
    Trio trio{env, plan};
    trio.write({"a=1", "b=1"});
    trio.write({"a"});
    trio.write({"c=1"});
    trio.pass(55s);
    EXPECT_THAT(trio.words(0), ElementsAre("b=1", "a", "c=1"));
    EXPECT_EQ(trio.log(0).purged_below().value, 0);
  });
  world.run([&](const Env& env) {
    Trio trio{env, plan};
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("b=1", "c=1"));
    EXPECT_EQ(trio.log(0).purged_below().value, 3);
  });
}

TEST(Cleaner, LeavesTheLastHeaderSoThatConsumersReachTheEnd) {
  with_trio(TrioPlan::alone(), [](Trio& trio) {
    trio.write({"a=1"});
    trio.write({"a"});
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("-"));
    EXPECT_EQ(trio.batches(0).back().header.next_offset(), trio.log(0).end());

    trio.write({"b=1"});
    trio.pass(2s);
    EXPECT_THAT(trio.words(0), ElementsAre("b=1"));
  });
}

TEST(Cleaner, SparesRecordsThatAreYoungerThanTheLeastLag) {
  const SettingValues lag{{"min.compaction.lag.ms", "20000"}, {"max.compaction.lag.ms", never}};
  with_trio(alone_with(lag), [](Trio& trio) {
    trio.write({"a=1", "a=2"});
    trio.log(0).roll();
    trio.pass(19s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=1", "a=2"));
    trio.pass(2s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=2"));
  });
}

TEST(Cleaner, WaitsUntilEnoughOfTheLogIsDirty) {
  with_trio(alone_with({{"max.compaction.lag.ms", never}}), [](Trio& trio) {
    const auto write_segment = [&](const Words& words) {
      trio.write(words);
      trio.log(0).roll();
      trio.pass(2s);
    };
    write_segment({"big=" + std::string(500, 'x'), "a=1"});
    write_segment({"a=2"});
    EXPECT_THAT(trio.words(0), testing::Contains("a=1"));
    write_segment({"big=" + std::string(500, 'y')});
    EXPECT_THAT(trio.words(0), ElementsAre("a=2", testing::StartsWith("big=y")));
  });
}

TEST(Cleaner, MergesSmallSegmentsUpToTheirGreatestSize) {
  with_trio(alone_with({{"segment.bytes", "1000"}}), [](Trio& trio) {
    for (int i = 0; i < 20; ++i) {
      trio.write({fmt::format("key{}=1", i)});
      trio.log(0).roll();
    }
    trio.pass(2s);
    EXPECT_EQ(trio.words(0).size(), 20U);
    EXPECT_EQ(trio.log(0).segments().size(), 3U);
    EXPECT_LE(trio.log(0).segments().front()->summary().size, 1000U);
  });
}

TEST(Cleaner, LetsOldKeysExpireWhileNewOnesKeepComing) {
  const SettingValues both{{"cleanup.policy", "compact,delete"}, {"retention.ms", "5000"}};
  with_trio(alone_with(both), [](Trio& trio) {
    trio.write({"old=1"});
    for (int i = 0; i < 20; ++i) {
      trio.write({fmt::format("new={}", i)});
      trio.pass(1s);
      trio[0].expire(1h);
    }
    EXPECT_EQ(trio.table(0), (Table{{"new", "19"}}));
  });
}

TEST(Cleaner, TakesSeveralRoundsWhenItsMapIsSmall) {
  TrioPlan plan = TrioPlan::alone();
  plan.cleaner.key_map_bytes = 60;
  with_trio(plan, [](Trio& trio) {
    trio.write({"a=1", "b=1", "c=1", "d=1", "e=1", "a=2", "c=2"}, Compression::zstd);
    trio.write({"e=2", "b=2"});
    trio.pass(3s);
    EXPECT_THAT(trio.words(0), ElementsAre("d=1", "a=2", "c=2", "e=2", "b=2"));
  });
}

TEST(Cleaner, KeepsToItsRate) {
  TrioPlan plan = TrioPlan::alone();
  plan.cleaner.bytes_per_second = 1000;
  with_trio(plan, [](Trio& trio) {
    trio.write({"a=" + std::string(5000, 'x'), "a=2"});
    trio.pass(8s);
    EXPECT_EQ(trio.words(0).size(), 2U);
    trio.pass(12s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=2"));
  });
}

TEST(Cleaner, DropsAbortedRecordsAndLetsThemDisplaceNothing) {
  const auto story = [](Trio& trio) {
    trio.write({"a=1"});
    trio.write_in_transaction({7}, {"a=2"});
    trio.write({"b=1", "b=2"});
    trio.pass(3s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=1", "a=2", "b=1", "b=2"));

    trio.end_transaction({7}, false);
    trio.write({"c=1"});
    trio.pass(2s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=1", "b=2", "abort", "c=1"));
  };
  with_trio(TrioPlan::alone(), story);
}

TEST(Cleaner, KeepsAMarkerUntilItsRecordsAreGoneAndItsProducerHasMovedOn) {
  with_trio(TrioPlan::alone(), [](Trio& trio) {
    trio.write_in_transaction({7}, {"a=1"});
    trio.end_transaction({7}, true);
    trio.write_in_transaction({7}, {"b=1"});
    trio.end_transaction({7}, false);
    trio.write({"c=1"});
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=1", "commit", "abort", "c=1"));

    trio[0].expire(1ms);
    trio.write({"a=2"});
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("c=1", "a=2"));
    EXPECT_THAT(trio.log(0).aborted_between({0}, trio.log(0).end()).value(), testing::IsEmpty());
  });
}

TEST(Cleaner, NeverTakesAMarkerForARecordWithItsKey) {
  with_trio(TrioPlan::alone(), [](Trio& trio) {
    trio.write_in_transaction({7}, {"a=1"});
    const Batch marker = trio.end_transaction({7}, true);
    const std::string key{read_records(marker)->front().key->view()};
    trio.write({key + "=1"});
    trio.write_in_transaction({7}, {"b=1"});
    trio.end_transaction({7}, true);
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("a=1", "commit", key + "=1", "b=1", "commit"));
  });
}

// A loading coordinator, and a follower in the middle of a copy, would not notice it otherwise.
TEST(Cleaner, MovesThePurgeMarkEvenForAnOldMarker) {
  with_trio(TrioPlan::alone(), [](Trio& trio) {
    trio.write_in_transaction({7}, {"a=1"});
    trio.end_transaction({7}, true);
    trio.write({"b", "c=1"});
    trio.pass(10s);
    const Offset before = trio.log(0).purged_below();
    ASSERT_EQ(before.value, 3);

    trio[0].expire(1ms);
    trio.write({"a=2"});
    trio.pass(10s);
    EXPECT_THAT(trio.words(0), ElementsAre("c=1", "a=2"));
    EXPECT_GT(trio.log(0).purged_below(), before);
  });
}

}  // namespace
}  // namespace reprise
