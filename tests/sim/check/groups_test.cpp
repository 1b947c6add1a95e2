#include "tests/sim/check/told_history.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Member 1 has processed records 0 and 1 of four, and committed each.
class GroupCheckers : public ToldHistory {
 protected:
  GroupCheckers() {
    history.subscriptions = {{"consumer 0", "orders", "billing"}};
    for (int i = 0; i < 4; ++i) write();
    process({0, 1});
    commit(1, 2);
    commit(1, 4);
    end_with({0, 1, 2, 3});
  }

  void process(const Records& records) {
    read(records);
    group.work.push_back({"consumer 0", tick(), entries(records)});
  }

  void commit(int member, int offset, Outcome outcome = Outcome::acknowledged) {
    const Time asked_at = tick();
    const bool may_be_late = outcome == Outcome::unknown;
    group.commits.push_back(
        {member, "consumer 0", Offset{offset}, asked_at, outcome, tick(), may_be_late});
  }

  void answer(int offset) {
    const Time asked_at = tick();
    group.answers = {{asked_at, tick(), Offset{offset}}};
  }

  GroupProgress& group = log.groups["billing"];
};

TEST_F(GroupCheckers, FindNothingInAHandOver) {
  answer(4);
  process({2, 3});
  commit(2, 8);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(GroupCheckers, LostCommit) {
  process({2, 3});
  answer(2);
  EXPECT_THAT(found(), ElementsAre("lost-commit"));
  answer(-1);
  EXPECT_THAT(found(), ElementsAre("lost-commit"));
}

TEST_F(GroupCheckers, AStrayCommitMayOverwriteOnlyThoseOfItsOwnMember) {
  process({2, 3});
  group.commits[0].may_be_late = true;
  answer(2);
  EXPECT_THAT(found(), IsEmpty());
  commit(2, 6);
  answer(2);
  EXPECT_THAT(found(), ElementsAre("lost-commit"));
}

TEST_F(GroupCheckers, ACommitWithoutAnAnswerMayCountAndARefusedOneMayNot) {
  process({2, 3});
  commit(2, 8, Outcome::unknown);
  answer(4);
  EXPECT_THAT(found(), IsEmpty());
  answer(8);
  EXPECT_THAT(found(), IsEmpty());
  group.commits.back().outcome = Outcome::refused;
  EXPECT_THAT(found(), ElementsAre("aborted-read"));
}

TEST_F(GroupCheckers, AZombiesCommitIsARegression) {
  process({2, 3});
  commit(2, 8);
  commit(1, 4, Outcome::refused);
  EXPECT_THAT(found(), IsEmpty());
  commit(1, 4);
  EXPECT_THAT(found(), ElementsAre("offset-regression"));
}

TEST_F(GroupCheckers, AMemberBeginsNoEarlierThanTheCommit) {
  process({1, 2, 3});
  EXPECT_THAT(found(), ElementsAre("nonmonotonic-poll"));
}

TEST_F(GroupCheckers, AndNoLaterThanItsGroupHasRead) {
  process({3});
  ASSERT_THAT(found(), ElementsAre("poll-skip", "unseen"));
  EXPECT_THAT(check(history)[1].detail, HasSubstr("group billing never received 1 record"));
}

TEST_F(GroupCheckers, RetentionExcusesNoGapOfAGroupThatClaimsToHaveNone) {
  history.retention["orders"].time = 1s;
  now += 10s;
  process({3});
  end_with({3});
  log.read_back->start = Offset{6};
  EXPECT_THAT(found(), IsEmpty());
  history.subscriptions[0].claims_no_gaps = true;
  EXPECT_THAT(found(), ElementsAre("poll-skip"));
}

TEST_F(GroupCheckers, RedeliveryIsCountedAndIsAnAnomalyOnlyUnderExactlyOnce) {
  process({2});
  process({2, 3});
  EXPECT_THAT(found(), IsEmpty());
  EXPECT_EQ(count_redeliveries(history), 1);
  history.subscriptions[0].claims_exactly_once = true;
  EXPECT_THAT(found(), ElementsAre("redelivery"));
}

TEST_F(GroupCheckers, Unprocessed) {
  read({2});
  commit(2, 6);
  process({3});
  EXPECT_THAT(found(), ElementsAre("unprocessed"));
}

TEST_F(GroupCheckers, AGroupThatIsOwedServiceMustGetOn) {
  const Time from = now;
  now += 20s;
  process({2, 3});
  history.group_obligations = {{"billing", from, now, 30s}};
  EXPECT_THAT(found(), IsEmpty());
  history.group_obligations[0].bound = 10s;
  EXPECT_THAT(found(), ElementsAre("stall"));
}

}  // namespace
}  // namespace reprise::sim
