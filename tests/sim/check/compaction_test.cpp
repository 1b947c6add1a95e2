#include "tests/sim/check/told_history.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Records 0 and 1 are values of one key. Record 2 is another's value, and record 3 its tombstone.
class CompactionCheckers : public ToldHistory {
 protected:
  CompactionCheckers() {
    history.retention["orders"].tombstone_time = 10s;
    write({.key = KeyId{0}});
    write({.key = KeyId{0}});
    write({.key = KeyId{1}});
    write({.key = KeyId{1}, .is_tombstone = true});
    compact_below(100);
  }

  void compact_below(int offset) {
    const Fact fact{Fact::Kind::compacted, {orders.id, 0}, Offset{0}, {}, Offset{offset}};
    history.testimonies = {{tick(), NodeId{1}, fact}};
  }
};

TEST_F(CompactionCheckers, AllowEachReplicaItsOwnPace) {
  end_with({1, 3}, {{1, 3}, {0, 1, 2, 3}});
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(CompactionCheckers, ExcuseNothingThatNoCleanerHadLeaveToTouch) {
  compact_below(4);
  end_with({1, 3}, {{1, 3}});
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  compact_below(100);
  end_with({1, 3}, {{1, 3}});
  history.retention.clear();
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(CompactionCheckers, TheLastValueStaysOnEveryReplica) {
  end_with({0, 3}, {{0, 3}});
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  end_with({1, 3}, {{1, 3}, {3}});
  ASSERT_THAT(found(), ElementsAre("lost-write"));
  EXPECT_THAT(check(history)[0].detail, HasSubstr("broker 2 lacks offset 2"));
}

TEST_F(CompactionCheckers, ATombstoneStaysForItsTime) {
  end_with({1}, {{1}});
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  now += 10s;
  end_with({1}, {{1}});
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(CompactionCheckers, ADeletedKeyReturnsOnNoReplica) {
  now += 10s;
  end_with({1}, {{1}, {1, 2}});
  ASSERT_THAT(found(), ElementsAre("resurrected"));
  EXPECT_THAT(check(history)[0].detail, HasSubstr("broker 2 gives key 1"));
}

TEST_F(CompactionCheckers, AnAbortedRecordMayGoAndDisplacesNothing) {
  write({.key = KeyId{0}, .transaction = begin()});
  end_with({1, 3}, {{1, 3}});
  EXPECT_THAT(found(), IsEmpty());
  end_with({3, 4}, {{3}});
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(CompactionCheckers, ATombstoneThatGotNoAnswerMayHaveComeAndGone) {
  end_with({3}, {{3}});
  history.sends.push_back(
      {.topic = "orders", .outcome = Outcome::unknown, .key = KeyId{0}, .is_tombstone = true});
  EXPECT_THAT(found(), IsEmpty());
  history.sends.back().outcome = Outcome::refused;
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(CompactionCheckers, ReadersAndLookupsPassOverOnlyWhatMayBeGone) {
  history.subscriptions = {{"consumer 0", "orders"}};
  read({1, 3});
  log.readings[0].from = Offset{0};
  log.lookups = {{now, now, Timestamp{0}, Offset{2}, Timestamp{1}}};
  end_with({1, 3}, {{1, 3}});
  EXPECT_THAT(found(), IsEmpty());
  log.readings[0].polls[0].entries = entries({3});
  log.lookups = {{now, now, Timestamp{0}, Offset{6}, Timestamp{3}}};
  EXPECT_THAT(found(), ElementsAre("wrong-lookup", "poll-skip", "unseen"));
}

}  // namespace
}  // namespace reprise::sim
