// What clients see of compacted and recompressed topics, on whole brokers.
#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

Record priced(std::string key, std::optional<std::string> value, std::int64_t time = 1000) {
  Record record{.timestamp = {time}, .key = Bytes{std::move(key)}};
  if (value) record.value = Bytes{std::move(*value)};
  return record;
}

class Compacted : public testing::Test {
 protected:
  void create(std::vector<wire::ConfigValue> more = {}) {
    more.push_back({"cleanup.policy", "compact"});
    more.push_back({"max.compaction.lag.ms", "1000"});
    more.push_back({"delete.retention.ms", "1000"});
    topic = cluster.place_topic("prices", nodes({1, 2, 3}), std::move(more));
  }

  void write(const std::vector<Record>& records, Compression codec = Compression::none) {
    cluster.produce(topic, build_batch(records, codec).encode());
  }

  // As a consumer does, up to the high watermark.
  std::vector<Batch> fetch_all(Offset from = {0}) {
    std::vector<Batch> all;
    for (;; from = all.back().header.next_offset()) {
      const auto fetched = first_partition(cluster.call(fetch_request(topic, from)));
      if (fetched.error != ErrorCode::none || from == fetched.high_watermark) return all;
      const std::vector<Batch> some = batches_in(fetched.records);
      invariant(!some.empty(), "a consumer below the high watermark gets a batch");
      all.insert(all.end(), some.begin(), some.end());
    }
  }

  std::vector<std::string> keys() {
    std::vector<std::string> found;
    for (const Batch& batch : fetch_all()) {
      for (const Record& record : read_records(batch).value()) {
        found.emplace_back(record.key->view());
      }
    }
    return found;
  }

  bool comes_to_hold(const std::vector<std::string>& wanted) {
    const auto holds = [&] { return keys() == wanted; };
    return cluster.eventually(holds) || cluster.eventually(holds);
  }

  TestCluster cluster;
  TopicId topic;
};

TEST_F(Compacted, ARecordWithNoKeyIsRefused) {
  create();
  const Record keyless{.timestamp = {1000}, .value = Bytes{"1"}};
  const Bytes batch = build_batch(std::array{priced("a", "1"), keyless}).encode();
  EXPECT_EQ(first_partition(cluster.call(produce_request(topic, batch))).error,
            ErrorCode::invalid_record);
}

TEST_F(Compacted, AFetchFromAGapOrFromWithinABatchGetsTheNextWholeBatch) {
  create();
  write({priced("a", "1")});
  write({priced("a", "2"), priced("b", "1"), priced("a", "3")});
  write({priced("a", "4")});
  ASSERT_TRUE(comes_to_hold({"b", "a"}));

  for (const std::int64_t from : {0, 1, 2, 3}) {
    const BatchHeader first = fetch_all({from}).at(0).header;
    EXPECT_EQ(first.base_offset, Offset{1});
    EXPECT_EQ(first.last_offset(), Offset{3});
  }
  EXPECT_EQ(first_partition(cluster.call(fetch_request(topic, {6}))).error,
            ErrorCode::offset_out_of_range);
}

// Reading a batch back also checks that its framing is one that every client takes.
TEST_F(Compacted, RewrittenBatchesKeepTheirCodecsNullsHeadersAndTimes) {
  create();
  std::vector<Record> lasting;
  std::vector<std::string> lasting_keys;
  for (const int codec : {0, 1, 2, 3, 4}) {
    Record record = priced(std::string(codec, 'k'), "", 2000 - codec);
    record.headers = {{Bytes{"h"}, std::nullopt}, {Bytes{""}, Bytes{""}}, {Bytes{"h"}, Bytes{"2"}}};
    write({priced("gone", "1", 9000), record, priced("gone", std::nullopt)}, Compression(codec));
    record.offset = {3 * codec + 1};
    lasting_keys.emplace_back(record.key->view());
    lasting.push_back(record);
  }
  ASSERT_TRUE(comes_to_hold(lasting_keys));

  const std::vector<Batch> batches = fetch_all();
  for (const int codec : {0, 1, 2, 3, 4}) {
    EXPECT_EQ(batches.at(codec).header.compression(), Compression(codec));
    EXPECT_TRUE(read_records(batches.at(codec))->at(0) == lasting.at(codec));
  }
  EXPECT_THAT(batches.at(2).records.view(), testing::StartsWith("\x82SNAPPY"));

  const wire::ListOffsetsRequest latest_time{.topics = {{"prices", {{.timestamp = {-3}}}}}};
  EXPECT_EQ(first_partition(cluster.call(latest_time)).offset, Offset{1});
}

TEST_F(Compacted, TheBrokersTimeAndCodecOutlastARewrite) {
  create({{"message.timestamp.type", "LogAppendTime"}, {"compression.type", "zstd"}});
  const std::array records{priced("a", "1"), priced("a", "2"), priced("b", std::nullopt)};
  const Bytes batch = build_batch(records, Compression::gzip).encode();
  const Timestamp stamped =
      first_partition(cluster.call(produce_request(topic, batch))).log_append_time;
  ASSERT_TRUE(stamped.known());
  ASSERT_TRUE(comes_to_hold({"a"}));

  const Batch rewritten = fetch_all().at(0);
  EXPECT_EQ(rewritten.header.compression(), Compression::zstd);
  EXPECT_TRUE(rewritten.header.has_log_append_time());
  EXPECT_EQ(read_records(rewritten)->at(0).timestamp, stamped);
}

TEST_F(Compacted, ABrokerThatWasDownWhileAKeyWasDeletedNeverBringsItBack) {
  create({{"min.insync.replicas", "1"}});
  write({priced("a", "1"), priced("b", "1")});
  cluster.machine(2).power_loss();
  write({priced("a", std::nullopt), priced("c", "1")});
  cluster.world().run_for(60s);
  EXPECT_THAT(keys(), ElementsAre("b", "a", "c"));

  cluster.restart(2);
  ASSERT_TRUE(comes_to_hold({"b", "c"}));
  cluster.world().run_for(60s);  // Each replica purges in its own time.
  cluster.machine(1).crash();
  ASSERT_TRUE(cluster.at(2).comes_to_be_led_by({2}));
  EXPECT_TRUE(comes_to_hold({"b", "c"}));
}

TEST_F(Compacted, ABrokerThatLostItsCopyFetchesTheCompactedLog) {
  create();
  for (int i = 0; i < 10; ++i) write({priced(i == 4 ? "b" : "a", std::to_string(i))});
  write({priced("a", std::nullopt), priced("c", "1")});
  ASSERT_TRUE(comes_to_hold({"b", "c"}));

  cluster.machine(2).crash();
  sim::Drive& drive = cluster.machine(2).drive();
  for (const DirectoryEntry& file : drive.list("data/prices-0")) {
    drive.remove("data/prices-0/" + file.name);
  }
  drive.remove("data/prices-0");
  cluster.restart(2);
  cluster.world().run_for(10s);
  ASSERT_EQ(cluster.partition().isr.size(), 3U);
  cluster.machine(1).crash();
  ASSERT_TRUE(cluster.at(2).comes_to_be_led_by({2}));
  EXPECT_TRUE(comes_to_hold({"b", "c"}));
  EXPECT_EQ(fetch_all().at(0).header.base_offset, Offset{4});
}

}  // namespace
}  // namespace reprise::kafka
