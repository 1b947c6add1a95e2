#include "net/client/partition_queue.hpp"

#include <gmock/gmock.h>

namespace reprise::client {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Every record is a batch of its own, and they are added a second apart.
class Queue : public testing::Test {
 protected:
  Queue() { identity.assume(ProducerId{9}, ProducerEpoch{0}); }

  void add(int records) {
    for (int i = 0; i < records; ++i) {
      now += 1s;
      queue.append(
          {.timestamp = Timestamp{1}},
          [this](const Delivery& delivery) {
            if (!delivery.error) return fates.emplace_back("delivered");
            return fates.emplace_back(delivery.maybe_written ? "unknown" : "refused");
          },
          now);
    }
  }

  bool can_send() const { return queue.next_due(false).has_value(); }
  void succeed(const BatchHandle& batch) { queue.succeed(batch, {}, Offset{0}, {}); }
  void fail(const BatchHandle& batch, ErrorCode code) { queue.fail(batch, {code, ""}, now); }

  // "epoch/sequence"
  static std::string number_of(const BatchHandle& batch) {
    const BatchHeader header = parse_header(batch->encoded.view()).value();
    return fmt::format("{}/{}", header.producer_epoch, header.base_sequence);
  }

  ProducerSettings settings = load_producer_settings({{"batch.size", "0"}}).value();
  Identity identity;
  PartitionQueue queue{settings, identity, 0};
  Instant now;
  std::vector<std::string> fates;
};

constexpr Route usual{TopicId{{1}}, {NodeId{1}}};
constexpr Route to_new_leader{TopicId{{1}}, {NodeId{2}}};
constexpr Route to_namesake{TopicId{{2}}, {NodeId{1}}, true};

TEST_F(Queue, TakesAnotherRouteOnlyWhenTheLastHasAnswered) {
  add(2);
  const BatchHandle first = queue.take(usual);
  EXPECT_TRUE(queue.may_send_by(usual));
  EXPECT_FALSE(queue.may_send_by(to_new_leader));
  EXPECT_FALSE(queue.may_send_by(to_namesake));
  fail(first, ErrorCode::unknown_topic_id);
  EXPECT_TRUE(queue.may_send_by(to_namesake));
}

TEST_F(Queue, ARecreatedTopicGetsOneBatchAtATimeUntilItHasTakenOne) {
  add(4);
  queue.succeed(queue.take(usual), usual.topic_id, Offset{0}, {});
  const BatchHandle first = queue.take(to_namesake);
  EXPECT_FALSE(queue.may_send_by(to_namesake));
  queue.succeed(first, to_namesake.topic_id, Offset{0}, {});
  queue.take(to_namesake);
  EXPECT_TRUE(queue.may_send_by(to_namesake));
}

TEST_F(Queue, SoDoesOneWhoseForerunnerGotNothingFromThisQueue) {
  add(2);
  queue.take(to_namesake);
  EXPECT_FALSE(queue.may_send_by(to_namesake));
}

TEST_F(Queue, ABatchThatOneTopicMayHoldIsNotRenumberedForItsNamesake) {
  add(1);
  fail(queue.take(usual), ErrorCode::request_timed_out);
  fail(queue.take(to_namesake), ErrorCode::out_of_order_sequence_number);
  EXPECT_THAT(fates, ElementsAre("unknown"));
}

TEST_F(Queue, AnErrorThatCanFollowAnAppendLeavesTheFateUnknown) {
  settings.retries = 1;
  for (const ErrorCode code : {ErrorCode::not_leader_or_follower, ErrorCode::request_timed_out,
                               ErrorCode::not_enough_replicas_after_append,
                               ErrorCode::kafka_storage_error, ErrorCode::not_enough_replicas}) {
    add(1);
    fail(queue.take(), code);
    fail(queue.take(), ErrorCode::not_enough_replicas);
  }
  EXPECT_THAT(fates, ElementsAre("unknown", "unknown", "unknown", "unknown", "refused"));
}

TEST_F(Queue, ABatchLingersUntilItIsFull) {
  settings.batch_size = 100;
  add(1);
  EXPECT_EQ(queue.next_due(false), now + 5ms);
  EXPECT_EQ(queue.next_due(true), now);
  add(2);
  EXPECT_EQ(queue.next_due(false), now - 2s);
  EXPECT_EQ(queue.take()->records.size(), 2U);
}

TEST_F(Queue, RetriesKeepTheirNumbersAndTheirOrder) {
  add(3);
  const BatchHandle first = queue.take();
  const BatchHandle second = queue.take();
  fail(first, ErrorCode::not_leader_or_follower);
  fail(second, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(number_of(queue.take()), "0/0");
  EXPECT_FALSE(can_send());
  succeed(first);
  EXPECT_EQ(number_of(queue.take()), "0/1");
  EXPECT_EQ(number_of(queue.take()), "0/2");
}

TEST_F(Queue, NoBatchPushesTheOldestOutOfTheBrokersMemory) {
  add(6);
  const BatchHandle oldest = queue.take();
  for (int i = 0; i < 4; ++i) succeed(queue.take());
  EXPECT_FALSE(can_send());
  succeed(oldest);
  EXPECT_TRUE(can_send());
}

TEST_F(Queue, AfterARefusalTheRestStartAgainInANewEpoch) {
  add(3);
  const BatchHandle first = queue.take();
  const BatchHandle second = queue.take();
  fail(first, ErrorCode::message_too_large);
  EXPECT_FALSE(can_send());
  fail(second, ErrorCode::out_of_order_sequence_number);
  fail(queue.take(), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(number_of(queue.take()), "1/0");
  EXPECT_EQ(number_of(queue.take()), "1/1");
  EXPECT_THAT(fates, ElementsAre("refused"));
}

TEST_F(Queue, AnExpiredBatchThatWasWrittenLeavesNoGap) {
  add(3);
  const BatchHandle first = queue.take();
  const BatchHandle second = queue.take();
  queue.expire(first->created + settings.delivery_timeout);
  succeed(first);
  succeed(second);
  EXPECT_EQ(number_of(queue.take()), "0/2");
  EXPECT_THAT(fates, ElementsAre("unknown", "delivered"));
}

TEST_F(Queue, ABatchThatMayStillArriveBehindAGapIsNeverRenumbered) {
  add(3);
  const BatchHandle first = queue.take();
  const BatchHandle second = queue.take();
  fail(first, ErrorCode::request_timed_out);
  fail(second, ErrorCode::request_timed_out);
  queue.expire(first->created + settings.delivery_timeout);
  fail(queue.take(), ErrorCode::out_of_order_sequence_number);
  EXPECT_THAT(fates, ElementsAre("unknown", "unknown"));
  EXPECT_EQ(number_of(queue.take()), "1/0");
}

TEST_F(Queue, ABatchThatExpiresUnsentCostsNoEpoch) {
  add(1);
  succeed(queue.take());
  add(1);
  queue.expire(now + settings.delivery_timeout);
  add(1);
  EXPECT_EQ(number_of(queue.take()), "0/1");
  EXPECT_THAT(fates, ElementsAre("delivered", "refused"));
}

TEST_F(Queue, AfterItsLastEpochAProducerNeedsANewId) {
  identity.assume(ProducerId{9}, ProducerEpoch{32767});
  add(2);
  fail(queue.take(), ErrorCode::invalid_record);
  EXPECT_FALSE(can_send());
  identity.assume(ProducerId{10}, ProducerEpoch{0});
  EXPECT_EQ(number_of(queue.take()), "0/0");
}

TEST_F(Queue, RetriesRunOut) {
  settings.retries = 1;
  add(1);
  fail(queue.take(), ErrorCode::network_exception);
  fail(queue.take(), ErrorCode::not_enough_replicas);
  EXPECT_THAT(fates, ElementsAre("unknown"));
}

}  // namespace
}  // namespace reprise::client
