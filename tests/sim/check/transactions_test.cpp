#include "tests/sim/check/told_history.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Record 0 is aborted. Records 1 and 2 are in a transaction that is still open.
class TransactionCheckers : public ToldHistory {
 protected:
  TransactionCheckers() {
    write({.transaction = begin()});
    const TransactionId second = begin();
    write({.transaction = second});
    write({.transaction = second});
  }

  void subscribe(bool is_read_committed) {
    history.subscriptions = {{"consumer 0", "orders", "", is_read_committed}};
  }
};

TEST_F(TransactionCheckers, LetAReaderPassOverWhatIsAbortedAndNothingElse) {
  commit_transaction();
  subscribe(true);
  read({1, 2});
  log.readings[0].from = Offset{0};
  end_with({0, 1, 2}, {{1, 2}, {1, 2}});
  EXPECT_THAT(found(), IsEmpty());
  log.readings[0].polls[0].entries = entries({2});
  EXPECT_THAT(found(), ElementsAre("poll-skip", "unseen"));
}

TEST_F(TransactionCheckers, AnAbortedRecordIsAnAnomalyWhateverAConsumersIsolation) {
  commit_transaction();
  subscribe(false);
  read({0, 1, 2});
  end_with({0, 1, 2}, {{1, 2}});
  EXPECT_THAT(found(), ElementsAre("aborted-read"));
  log.readings[0].reader = "auditor 0";
  history.subscriptions.clear();
  EXPECT_THAT(found(), IsEmpty());
  log.readings[0].is_read_committed = true;
  EXPECT_THAT(found(), ElementsAre("aborted-read"));
}

TEST_F(TransactionCheckers, SoIsOneThatIsReadBeforeItsCommit) {
  subscribe(true);
  read({1, 2});
  commit_transaction();
  end_with({0, 1, 2}, {{1, 2}});
  ASSERT_THAT(found(), ElementsAre("aborted-read"));
  EXPECT_THAT(check(history)[0].detail, HasSubstr("is still open"));
}

TEST_F(TransactionCheckers, EveryReplicaMustHideWhatIsAborted) {
  commit_transaction();
  end_with({0, 1, 2}, {{1, 2}, {0, 1, 2}});
  ASSERT_THAT(found(), ElementsAre("aborted-read"));
  EXPECT_THAT(check(history)[0].detail, HasSubstr("broker 2"));
}

TEST_F(TransactionCheckers, AndShowAllOfWhatIsCommitted) {
  commit_transaction();
  end_with({0, 1, 2}, {{2}});
  EXPECT_THAT(found(), ElementsAre("torn-transaction"));
  end_with({0, 1, 2}, {{1, 2}, {}});
  EXPECT_THAT(found(), ElementsAre("torn-transaction"));
  end_with({0, 1, 2}, {{}, {}});
  EXPECT_THAT(found(), ElementsAre("lost-commit"));
}

TEST_F(TransactionCheckers, ACommitWithoutAnAnswerMayGoEitherWayButNotBoth) {
  ask_to_commit();
  end_with({0, 1, 2}, {{1, 2}});
  EXPECT_THAT(found(), IsEmpty());
  end_with({0, 1, 2}, {{}});
  EXPECT_THAT(found(), IsEmpty());
  end_with({0, 1, 2}, {{1}});
  EXPECT_THAT(found(), ElementsAre("torn-transaction"));
}

TEST_F(TransactionCheckers, TheLastStableOffsetMayLagButNeverFalls) {
  const auto answer = [&](int end, bool is_read_committed) {
    const Time asked_at = tick();
    log.bounds.push_back({asked_at, tick(), Offset{0}, Offset{end}, {}, {}, is_read_committed});
  };
  answer(5, false);
  answer(2, true);
  EXPECT_THAT(found(), IsEmpty());
  answer(0, true);
  EXPECT_THAT(found(), ElementsAre("offset-regression"));
}

// A pipeline has been given records 0 and 1.
class PipelineCheckers : public ToldHistory {
 protected:
  PipelineCheckers() {
    history.pipeline_names[1] = "pipeline 0";
    history.subscriptions = {{"pipeline 0", "orders", "billing", true, false, "invoices"}};
    write();
    write();
    read({0, 1});
    end_with({0, 1});
  }

  void transform(const Records& inputs) {
    const TransactionId transaction = begin();
    for (const int input : inputs) {
      history.sends.push_back({.topic = "invoices",
                               .producer = 1,
                               .outcome = Outcome::unknown,
                               .transaction = transaction,
                               .source = RecordId{input}});
    }
    log.groups["billing"].commits.push_back(
        {.offset = Offset{4}, .asked_at = tick(), .transaction = transaction});
  }
};

TEST_F(PipelineCheckers, CountOnlyOutputThatIsCommitted) {
  transform({0, 1});
  transform({0, 1});
  commit_transaction();
  EXPECT_THAT(found(), IsEmpty());
  transform({1});
  commit_transaction();
  EXPECT_THAT(found(), ElementsAre("duplicate"));
}

TEST_F(PipelineCheckers, EachInputNeedsAnOutput) {
  transform({0, 1});
  transform({1});
  commit_transaction();
  EXPECT_THAT(found(), ElementsAre("unprocessed"));
}

TEST_F(PipelineCheckers, OffsetsShareTheirTransactionsFate) {
  transform({0, 1});
  std::vector<CommittedOffset>& answers = log.groups["billing"].answers;
  answers = {{now + 1s, now + 1s, Offset{4}}};
  EXPECT_THAT(found(), ElementsAre("aborted-read", "unprocessed"));
  commit_transaction();
  answers = {{now + 1s, now + 1s, Offset{}}};
  EXPECT_THAT(found(), ElementsAre("lost-commit"));
}

}  // namespace
}  // namespace reprise::sim
