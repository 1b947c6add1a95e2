#include "sim/check/checkers.hpp"

#include <gmock/gmock.h>

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Starts as a flawless history: record N is sent at second N and acknowledged at offset N, a
// consumer polls each a moment later, and all five are read back. Each test spoils it in one way.
class Checkers : public testing::Test {
 protected:
  static constexpr int records = 5;

  Checkers() {
    history.subscriptions = {{"consumer 0", "orders"}};
    topic.partitions_acknowledged = 1;
    topic.partitions_at_end = 1;
    log.readings = {{"consumer 0"}};
    log.read_back = {60s, Offset{0}};
    for (int i = 0; i < records; ++i) {
      const Time sent = i * 1s;
      history.sends.push_back({"orders", 0, 0, sent, 100, 7, Outcome::acknowledged, sent + 1ms});
      log.acknowledgements.push_back({RecordId{i}, Offset{i}, Timestamp{i}, sent + 1ms});
      polls().push_back({sent + 2ms, {entry(i, i)}});
      at_end().push_back(entry(i, i));
    }
  }

  static Entry entry(int record, int offset) {
    return {RecordId{record}, Offset{offset}, Timestamp{record}, 7};
  }

  std::vector<Poll>& polls() { return log.readings[0].polls; }
  std::vector<Entry>& at_end() { return log.read_back->entries; }

  void start_log_at(int offset) {
    log.read_back->start = Offset{offset};
    at_end().erase(at_end().begin(), at_end().begin() + offset);
  }

  void forget_consumer() {
    history.subscriptions.clear();
    log.readings.clear();
  }

  // Broker 1 has led epoch 0 from the start, and broker 2 takes over with a log that ends there.
  void fail_over(Time at, int end) {
    const PartitionId partition{key.id, 0};
    history.node_names = {{NodeId{1}, "broker 1"}, {NodeId{2}, "broker 2"}};
    history.testimonies = {
        {0s, NodeId{1}, {Fact::Kind::leads, partition, Offset{0}, LeaderEpoch{0}}},
        {at, NodeId{2}, {Fact::Kind::leads, partition, Offset{end}, LeaderEpoch{1}}}};
  }

  std::vector<std::string_view> found() const {
    std::vector<std::string_view> names;
    for (const Anomaly& anomaly : check(history)) names.push_back(name_of(anomaly.kind));
    return names;
  }

  const TopicKey key{"orders", Uuid{{1}}};
  const TopicKey successor{"orders", Uuid{{2}}};
  History history;
  TopicHistory& topic = history.topics[key];
  LogHistory& log = topic.logs[0];
};

TEST_F(Checkers, FindNothingInAFlawlessHistory) {
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, LostWrite) {
  at_end().resize(3);
  ASSERT_THAT(found(), ElementsAre("lost-write"));
  EXPECT_EQ(check(history)[0].count, 2);
  EXPECT_THAT(check(history)[0].detail, HasSubstr("offsets 3..4"));
}

TEST_F(Checkers, AStoryBlamesAcks1OnlyWhereItWasUsed) {
  const auto blames_acks_1 = [&] {
    return std::ranges::any_of(check(history).at(0).moments, [](const Event& event) {
      return event.text.ends_with("because acks=1");
    });
  };
  at_end().pop_back();
  log.acknowledgements.back().at = 9s;  // After the record was read.
  EXPECT_FALSE(blames_acks_1());

  forget_consumer();
  log.acknowledgements.back().committed = false;
  EXPECT_TRUE(blames_acks_1());
}

TEST_F(Checkers, ARecordThatWasOnlyReadCanBeLostToo) {
  log.acknowledgements.pop_back();
  history.sends.back().outcome = Outcome::unknown;
  at_end().pop_back();
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  polls().pop_back();
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, SoCanOneSentWithoutAcks) {
  forget_consumer();
  for (Acknowledgement& ack : log.acknowledgements) ack.offset = {};
  history.trims = {{key, 0, Offset{2}, 10s, 11s}};
  start_log_at(2);
  EXPECT_THAT(found(), IsEmpty());
  at_end().pop_back();
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, AVanishedPartitionIsLostUnlessItsTopicWasDeleted) {
  topic.partitions_acknowledged = 2;
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  topic.partitions_at_end = 0;
  log.read_back.reset();
  EXPECT_EQ(check(history).at(0).count, records + 1);
  topic.deletion_asked = true;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, ATrimExcusesOnlyWhatItAskedFor) {
  start_log_at(3);
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  history.trims = {{key, 0, Offset{2}, 10s}};
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  history.trims = {{successor, 0, Offset{3}, 10s, 11s}, {key, 1, Offset{3}, 10s}};
  EXPECT_THAT(found(), ElementsAre("lost-write"));
  history.trims = {{key, 0, Offset{3}, 10s}};
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, RetentionByTimeExcusesOnlyWhatIsOldEnough) {
  start_log_at(3);
  history.retention["orders"].time = 58s;
  EXPECT_THAT(found(), IsEmpty());
  history.retention["orders"].time = 59s;
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, RetentionBySizeExcusesOnlyWhatEnoughBytesFollow) {
  start_log_at(3);
  history.retention["orders"].bytes = 200;
  EXPECT_THAT(found(), IsEmpty());
  history.retention["orders"].bytes = 500;
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, RetentionExcusesNoHole) {
  history.retention["orders"].time = 1s;
  at_end().erase(at_end().begin() + 2);
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, Duplicate) {
  at_end().push_back(entry(2, 5));
  polls().push_back({9s, {entry(2, 5)}});
  EXPECT_THAT(found(), ElementsAre("duplicate"));
}

TEST_F(Checkers, InconsistentOffsets) {
  log.acknowledgements[4].offset = Offset{3};
  EXPECT_THAT(found(), testing::Contains("inconsistent-offsets"));
}

TEST_F(Checkers, TheReuseOfALostOffsetIsPartOfTheLoss) {
  forget_consumer();
  log.acknowledgements[4].offset = Offset{3};
  at_end().pop_back();
  at_end().back() = entry(4, 3);
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, NonmonotonicSend) {
  forget_consumer();
  std::swap(log.acknowledgements[1].offset, log.acknowledgements[2].offset);
  at_end()[1] = entry(2, 1);
  at_end()[2] = entry(1, 2);
  EXPECT_THAT(found(), ElementsAre("nonmonotonic-send"));
  history.sends[2].session = 1;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, AbortedRead) {
  log.acknowledgements.pop_back();
  history.sends.back().outcome = Outcome::refused;
  EXPECT_THAT(found(), ElementsAre("aborted-read"));
}

TEST_F(Checkers, PollSkip) {
  polls().erase(polls().begin() + 2);
  EXPECT_THAT(found(), ElementsAre("poll-skip", "unseen"));
}

TEST_F(Checkers, ATrimExcusesASkipOnlyAfterwards) {
  polls().erase(polls().begin() + 2);
  start_log_at(3);
  history.trims = {{key, 0, Offset{3}, 2500ms}};
  EXPECT_THAT(found(), IsEmpty());
  history.trims[0].asked_at = 10s;
  EXPECT_THAT(found(), ElementsAre("poll-skip"));
}

TEST_F(Checkers, RetentionExcusesNoSkipOfAConsumerThatClaimsNoGaps) {
  polls().erase(polls().begin() + 2);
  start_log_at(3);
  history.retention["orders"].time = 1ms;
  EXPECT_THAT(found(), IsEmpty());
  history.subscriptions[0].claims_no_gaps = true;
  EXPECT_THAT(found(), ElementsAre("poll-skip"));
}

TEST_F(Checkers, NonmonotonicPoll) {
  polls().push_back({9s, {entry(4, 4)}});
  EXPECT_THAT(found(), ElementsAre("nonmonotonic-poll"));
}

TEST_F(Checkers, Unseen) {
  polls().pop_back();
  EXPECT_THAT(found(), ElementsAre("unseen"));
}

TEST_F(Checkers, CorruptRead) {
  Entry& read = polls()[1].entries[0];
  read.digest = 8;
  EXPECT_THAT(found(), ElementsAre("corrupt-read"));
  read = entry(1, 1);
  read.timestamp = Timestamp{99};
  EXPECT_THAT(found(), ElementsAre("corrupt-read"));
  read = entry(1, 1);
  polls().push_back({9s, {entry(99, 5)}});
  EXPECT_THAT(found(), ElementsAre("corrupt-read"));
}

TEST_F(Checkers, AnUnreadableBatchIsACorruptRead) {
  history.unreadable_batches = {{1s, "the checksum is wrong"}};
  EXPECT_THAT(found(), ElementsAre("corrupt-read"));
}

TEST_F(Checkers, OffsetRegression) {
  log.bounds = {{2s, 2500ms, Offset{0}, Offset{2}}};
  EXPECT_THAT(found(), IsEmpty());
  log.bounds[0].asked_at = 2100ms;
  EXPECT_THAT(found(), ElementsAre("offset-regression"));
  log.bounds = {{8s, 9s, Offset{0}, Offset{7}}, {10s, 11s, Offset{0}, Offset{6}}};
  EXPECT_THAT(found(), ElementsAre("offset-regression"));
}

TEST_F(Checkers, WrongLookup) {
  const auto with_answer = [&](int offset, int timestamp) {
    log.lookups = {{8s, 9s, Timestamp{2}, Offset{offset}, Timestamp{timestamp}}};
    return found();
  };
  EXPECT_THAT(with_answer(2, 2), IsEmpty());
  EXPECT_THAT(with_answer(3, 3), ElementsAre("wrong-lookup"));
  EXPECT_THAT(with_answer(1, 1), ElementsAre("wrong-lookup"));
  EXPECT_THAT(with_answer(2, 3), ElementsAre("wrong-lookup"));
  EXPECT_THAT(with_answer(-1, -1), ElementsAre("wrong-lookup"));
}

TEST_F(Checkers, ResurrectedBelowATrim) {
  history.trims = {{key, 0, Offset{2}, 10s, 11s}};
  EXPECT_THAT(found(), ElementsAre("resurrected"));
  start_log_at(2);
  EXPECT_THAT(found(), IsEmpty());
  log.readings.push_back({"auditor 0", 12s, Offset{1}, {{13s, {entry(1, 1)}}}});
  EXPECT_THAT(found(), ElementsAre("resurrected"));
}

TEST_F(Checkers, ResurrectedTopic) {
  topic.deletion_asked = true;
  topic.deleted_at = 10s;
  EXPECT_THAT(found(), ElementsAre("resurrected"));
  topic.partitions_at_end = 0;
  log.read_back.reset();
  EXPECT_THAT(found(), IsEmpty());
  history.log(successor, 0).readings = {{"consumer 0", 11s, {}, {{12s, {entry(0, 0)}}}}};
  EXPECT_THAT(found(), ElementsAre("resurrected"));
  history.topics[successor].deleted_at = 20s;
  EXPECT_THAT(found(), ElementsAre("resurrected"));
}

TEST_F(Checkers, ARetryIntoARecreatedTopicIsNoResurrection) {
  topic.deletion_asked = true;
  topic.deleted_at = 10s;
  topic.partitions_at_end = 0;
  log.read_back.reset();
  const TopicKey predecessor{key.name, TopicId{{99}}};
  history.log(predecessor, 0).readings = {{"consumer 0", 0s, {}, {{1s, {entry(0, 0)}}}}};
  history.topics[predecessor].deletion_asked = true;
  history.topics[predecessor].deleted_at = 2s;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, Stall) {
  history.patience = 10s;
  history.sends[0].answered_at = 30s;
  history.calms = {{0s, 9s}, {25s, 60s}};
  EXPECT_THAT(found(), IsEmpty());
  history.calms = {{15s, 60s}};
  EXPECT_THAT(found(), ElementsAre("stall"));
  history.calms.clear();
  history.waits_given_up = {{60s, "orders-0 cannot be read"}};
  EXPECT_THAT(found(), ElementsAre("stall"));
}

TEST_F(Checkers, WritesResumeInTimeWhileTheyAreOwed) {
  history.sends[0].answered_at = 30s;
  history.obligations = {{0, 21s, 60s, 10s}, {1, 0s, 60s, 10s}};
  EXPECT_THAT(found(), IsEmpty());
  history.obligations[0].from = 19s;
  EXPECT_THAT(found(), ElementsAre("stall"));
}

TEST_F(Checkers, AFailureIsNoResumption) {
  history.obligations = {{0, 0s, 60s, 10s}};
  for (Time at = 20s; at < 32s; at += 1s) {
    history.sends.push_back({"orders", 0, 0, at, 100, 7, Outcome::unknown, at + 1s});
  }
  EXPECT_THAT(found(), ElementsAre("stall"));
  for (Send& send : history.sends) send.is_unacceptable = send.outcome == Outcome::unknown;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checkers, ADeposedLeaderAnswersAsOfItsSuccessorsStart) {
  fail_over(2500ms, 3);
  log.bounds = {{8s, 9s, Offset{0}, Offset{3}, LeaderEpoch{0}, LeaderEpoch{0}}};
  log.lookups = {{8s, 9s, Timestamp{3}, {}, {}, LeaderEpoch{0}}};
  EXPECT_THAT(found(), IsEmpty());
  log.bounds[0].end = Offset{2};
  log.lookups[0].target = Timestamp{2};
  EXPECT_THAT(found(), ElementsAre("offset-regression", "wrong-lookup"));
}

TEST_F(Checkers, ItsSuccessorHasNoSuchExcuse) {
  fail_over(2500ms, 3);
  log.bounds = {{8s, 9s, Offset{0}, Offset{3}, LeaderEpoch{1}, LeaderEpoch{1}}};
  log.lookups = {{8s, 9s, Timestamp{3}, {}, {}, LeaderEpoch{1}}};
  EXPECT_THAT(found(), ElementsAre("offset-regression", "wrong-lookup"));
}

TEST_F(Checkers, OnlyADeposedLeaderMayMissATrim) {
  fail_over(9s, 5);
  history.trims = {{key, 0, Offset{2}, 10s, 11s}};
  start_log_at(2);
  log.readings.push_back({"auditor 0", 12s, Offset{1}, {{13s, {entry(1, 1)}, LeaderEpoch{0}}}});
  EXPECT_THAT(found(), IsEmpty());
  log.readings.back().polls[0].epoch = LeaderEpoch{1};
  EXPECT_THAT(found(), ElementsAre("resurrected"));
}

TEST_F(Checkers, RetentionMayGoByTheFastestClockThatThereHasBeen) {
  start_log_at(3);
  history.retention["orders"].time = 70s;
  history.clock_spreads = {{30s, 12s}};
  EXPECT_THAT(found(), IsEmpty());
  history.clock_spreads = {{30s, 11s}, {61s, 1h}};
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, ANewLeaderMayStillHaveWhatTheOldOneLetExpire) {
  polls().erase(polls().begin(), polls().begin() + 2);
  history.retention["orders"].time = 1s;
  EXPECT_THAT(found(), ElementsAre("unseen"));
  fail_over(30s, 5);
  EXPECT_THAT(found(), IsEmpty());
  history.retention["orders"].time = 2s;
  EXPECT_THAT(found(), ElementsAre("unseen"));
}

TEST_F(Checkers, WhatFollowsFromALeadersLossIsPartOfIt) {
  fail_over(6s, 4);
  const Fact first{Fact::Kind::appended, {key.id, 0}, Offset{0}, LeaderEpoch{0}, Offset{4}};
  const Fact last{Fact::Kind::appended, {key.id, 0}, Offset{4}, LeaderEpoch{0}, Offset{5}};
  const Fact commit{Fact::Kind::committed, {key.id, 0}, Offset{5}, LeaderEpoch{0}};
  const auto before_failover = history.testimonies.begin() + 1;
  at_end().pop_back();
  log.bounds = {{8s, 9s, Offset{0}, Offset{4}, LeaderEpoch{1}, LeaderEpoch{1}}};
  EXPECT_THAT(found(), ElementsAre("lost-write", "offset-regression"));
  history.testimonies.insert(before_failover, {{3s, NodeId{1}, first},
                                               {3s, NodeId{2}, first},
                                               {4s, NodeId{1}, last},
                                               {4s, NodeId{1}, commit}});
  EXPECT_THAT(found(), ElementsAre("lost-write"));
}

TEST_F(Checkers, AssertionAndNodeFailure) {
  history.failed_assertions = {{1s, "log.cpp:1: invariant failed"}};
  history.node_failures = {{2s, "broker 1 fails to start"}};
  EXPECT_THAT(found(), ElementsAre("assertion", "node-failure"));
}

}  // namespace
}  // namespace reprise::sim
