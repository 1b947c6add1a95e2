#include <limits>

#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

class ProducerRules : public testing::Test {
 protected:
  // "new", "retry of OFFSET" or the error.
  std::string send(std::int32_t sequence, std::int32_t records = 1, std::int16_t epoch = 0,
                   std::int64_t producer = 5) {
    const BatchHeader header{.base_offset = end,
                             .leader_epoch = leader_epoch,
                             .last_offset_delta = records - 1,
                             .producer_id = {producer},
                             .producer_epoch = {epoch},
                             .base_sequence = sequence};
    const auto original = producers.check(header);
    if (!original) return std::string{name_of(original.code())};
    if (*original) return fmt::format("retry of {}", (*original)->base_offset);
    producers.record({header}, {1000});
    end = header.next_offset();
    return "new";
  }

  Producers producers{{}, {}};
  Offset end{0};
  LeaderEpoch leader_epoch{0};
};

TEST_F(ProducerRules, RememberTheLastFiveBatches) {
  for (int i = 0; i < 6; ++i) ASSERT_EQ(send(2 * i, 2), "new");
  EXPECT_EQ(send(2, 2), "retry of 2");
  EXPECT_EQ(send(10, 2), "retry of 10");
  EXPECT_EQ(send(0, 2), "OUT_OF_ORDER_SEQUENCE_NUMBER");
  EXPECT_EQ(send(10, 1), "OUT_OF_ORDER_SEQUENCE_NUMBER");
  EXPECT_EQ(send(13), "OUT_OF_ORDER_SEQUENCE_NUMBER");
}

TEST_F(ProducerRules, RememberTheLastFiveOfEachOfFourLeaders) {
  for (int sequence = 0; sequence < 50; ++sequence) {
    leader_epoch = {sequence / 10};
    ASSERT_EQ(send(sequence), "new");
  }
  for (int sequence = 0; sequence < 50; ++sequence) {
    const bool is_remembered = sequence >= 10 && sequence % 10 >= 5;
    EXPECT_EQ(send(sequence), is_remembered ? fmt::format("retry of {}", sequence)
                                            : "OUT_OF_ORDER_SEQUENCE_NUMBER");
  }
}

TEST_F(ProducerRules, WrapSequences) {
  constexpr std::int32_t last = std::numeric_limits<std::int32_t>::max();
  ASSERT_EQ(send(0, last), "new");
  ASSERT_EQ(send(last, 3), "new");
  EXPECT_EQ(send(2), "new");
}

TEST_F(ProducerRules, StartANewEpochAtZeroAndFenceTheOld) {
  ASSERT_EQ(send(0), "new");
  EXPECT_EQ(send(1, 1, 1), "OUT_OF_ORDER_SEQUENCE_NUMBER");
  EXPECT_EQ(send(0, 1, 1), "new");
  EXPECT_EQ(send(1, 1, 0), "INVALID_PRODUCER_EPOCH");
}

TEST_F(ProducerRules, TakeAnySequenceOnlyFromAProducerThatMayHaveExpired) {
  EXPECT_EQ(send(3), "UNKNOWN_PRODUCER_ID");
  ASSERT_EQ(send(0), "new");
  EXPECT_FALSE(producers.expire({1999}, std::chrono::seconds{1}));
  EXPECT_TRUE(producers.expire({2000}, std::chrono::seconds{1}));
  EXPECT_EQ(send(3), "new");
  EXPECT_EQ(send(3, 1, 0, 6), "UNKNOWN_PRODUCER_ID");
}

TEST_F(ProducerRules, OutliveTheirRecords) {
  ASSERT_EQ(send(0), "new");
  producers.on_trim(end);
  EXPECT_EQ(send(0), "retry of 0");
}

}  // namespace
}  // namespace reprise
