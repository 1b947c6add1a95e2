#include <thread>

#include "tests/real/client/served.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class RealConsumer : public Served {};

TEST_F(RealConsumer, SeeksByOffsetByEndAndByTime) {
  Producer producer{context};
  const std::int64_t now = context.wall_time().time_since_epoch() / std::chrono::milliseconds{1};
  for (std::int64_t step = 0; step < 3; ++step) {
    producer.send({topic, {}, std::to_string(step), {}, 0, now + 10 * step}).value();
  }
  Consumer consumer{context};
  EXPECT_FALSE(consumer.seek(first, 0));
  consumer.assign({first});

  consumer.seek(first, 2).value();
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("2"));
  consumer.seek_to_beginning(first).value();
  EXPECT_THAT(next_values(consumer, 3), ElementsAre("0", "1", "2"));
  consumer.seek_to_time(first, now + 5).value();
  EXPECT_EQ(consumer.position(first), 1);
  consumer.seek_to_time(first, now + 500).value();
  EXPECT_EQ(consumer.position(first), 3);
  consumer.seek(first, 0).value();
  consumer.seek_to_end(first).value();
  EXPECT_EQ(consumer.position(first), 3);
}

TEST_F(RealConsumer, APausedPartitionKeepsWhatWasFetched) {
  write(0, {"a", "b"});
  Consumer consumer{context, {{"auto.offset.reset", "earliest"}, {"max.poll.records", "1"}}};
  consumer.assign({first, second});
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("a"));

  consumer.pause({first}).value();
  write(1, {"other"});
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("other"));
  EXPECT_THAT(consumer.paused(), ElementsAre(first));
  consumer.resume({first}).value();
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("b"));

  consumer.pause({first}).value();
  consumer.assign({second});
  EXPECT_THAT(consumer.paused(), IsEmpty());
}

TEST_F(RealConsumer, ASuccessorGoesOnFromTheCommitUnderEachProtocol) {
  for (const std::string protocol : {"classic", "consumer", "classic"}) {
    write(0, {protocol});
    Consumer consumer = new_member({{"group.protocol", protocol}});
    consumer.subscribe_to_pattern(topic + ".*").value();
    EXPECT_THAT(next_values(consumer, 1), ElementsAre(protocol));
    consumer.commit().value();
    EXPECT_EQ(consumer.committed({first})->at(first).offset, consumer.position(first));
  }
}

TEST_F(RealConsumer, ItsEndCommitsUnlessAnExceptionIsOnItsWay) {
  write(0, {"a"});
  const auto read_one = [&](bool fails) {
    Consumer consumer =
        new_member({{"enable.auto.commit", "true"}, {"auto.commit.interval.ms", "600000"}});
    consumer.assign({first});
    EXPECT_THAT(next_values(consumer, 1), ElementsAre("a"));
    if (fails) throw std::runtime_error{"the record was not processed"};
  };
  EXPECT_THROW(read_one(true), std::runtime_error);
  read_one(false);
  EXPECT_EQ(admin.group_offsets(topic)->at(first).offset, 1);
}

TEST_F(RealConsumer, ListenersRunInThePollingThreadAndMayCommit) {
  write(0, {"a"});
  Consumer consumer = new_member({{"heartbeat.interval.ms", "100"}});
  std::vector<std::thread::id> threads;
  const auto revoked = [&](const std::vector<Partition>& /*partitions*/) {
    threads.push_back(std::this_thread::get_id());
    consumer.commit({{first, {1, -1, "a note"}}}).value();
  };
  consumer.subscribe({topic}, {.revoked = revoked}).value();
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("a"));

  Consumer newcomer = new_member();
  newcomer.subscribe({topic}).value();
  const auto has_shared = [&](const auto& /*records*/) {
    EXPECT_THAT(newcomer.poll(std::chrono::milliseconds{10}).value(), IsEmpty());
    return !newcomer.assignment().empty() && !consumer.assignment().empty();
  };
  EXPECT_THAT(poll_until(consumer, has_shared), IsEmpty());
  EXPECT_THAT(threads, ElementsAre(std::this_thread::get_id()));
  EXPECT_EQ(consumer.committed({first})->at(first).metadata, "a note");
  EXPECT_THAT(admin.describe_group(topic)->members, SizeIs(2));
}

TEST_F(RealConsumer, WhatAListenerThrowsLeavesThePoll) {
  write(0, {"a"});
  Consumer consumer = new_member();
  const auto refuse = [](const auto& /*partitions*/) { throw std::domain_error{"not now"}; };
  consumer.subscribe({topic}, {.assigned = refuse}).value();
  EXPECT_THROW(next_values(consumer, 1), std::domain_error);
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("a"));
  consumer.close();
  EXPECT_FALSE(consumer.poll({}));
}

}  // namespace
}  // namespace reprise
