// A disk that fills up slowly, as real ones do.
#include <gmock/gmock.h>

#include "tests/net/kafka/group_requests.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

SettingValues small_files_and_a_reserve_of(const std::string& bytes) {
  return billing::quick_settings({{"log.disk.reserve.bytes", bytes},
                                  {"log.journal.bytes", "32768"},
                                  {"log.segment.bytes", "20000"},
                                  {"log.retention.check.interval.ms", "1000"}});
}

ErrorCode offer_5_kb(TestWorld& world, const TopicId& topic) {
  const Bytes batch = batch_of({std::string(5000, 'x')}, Compression::none, {}, {});
  return first_partition(world.call(produce_request(topic, batch))).error;
}

// A lone broker that was written to until it refused.
class FilledNode {
 public:
  explicit FilledNode(const std::string& reserve)
      : node{small_files_and_a_reserve_of(reserve)}, orders(node.create_topic("orders")) {
    billing::await_coordinator(node);
    enlarge_disk = node.machine().drive().afflict({.free_bytes = 400'000});
    node.world().run_for(2s);
    while ((refusal = offer_5_kb(node, orders)) == ErrorCode::none) ++acknowledged;
  }

  ErrorCode delete_all_records() {
    const wire::DeleteRecordsRequest request{.topics = {{"orders", {{.offset = {acknowledged}}}}},
                                             .timeout_ms = 5000};
    return first_partition(node.call(request)).error;
  }

  ErrorCode offer_after(Duration pause) {
    node.world().run_for(pause);
    return offer_5_kb(node, orders);
  }

  TestNode node;
  TopicId orders;
  sim::Remedy enlarge_disk;
  std::int64_t acknowledged = 0;
  ErrorCode refusal = ErrorCode::none;
};

TEST(NearlyFullDisk, RefusesProducersAndServesTheRest) {
  FilledNode filled{"100000"};
  EXPECT_EQ(filled.refusal, ErrorCode::kafka_storage_error);
  EXPECT_GT(filled.acknowledged, 40);
  EXPECT_EQ(std::ssize(filled.node.values_in(filled.orders)), filled.acknowledged);
  EXPECT_EQ(billing::commit(filled.node, 7), ErrorCode::none);
  EXPECT_EQ(filled.offer_after(10s), ErrorCode::kafka_storage_error);
  EXPECT_THAT(filled.node.logged(), testing::ElementsAre(HasSubstr("data is nearly full")));
}

TEST(NearlyFullDisk, ShowsInDescribeLogDirs) {
  FilledNode filled{"100000"};
  filled.node.world().run_for(2s);
  const auto folder = filled.node.call(wire::DescribeLogDirsRequest{}).directories.at(0);
  EXPECT_GT(folder.total_bytes, 200'000);
  EXPECT_GT(folder.usable_bytes, 0);
  EXPECT_LT(folder.usable_bytes, 120'000);
}

TEST(NearlyFullDisk, RestartsAndStillRefuses) {
  FilledNode filled{"100000"};
  filled.node.machine().power_loss();
  filled.node.restart();
  EXPECT_EQ(filled.offer_after(0s), ErrorCode::kafka_storage_error);
  EXPECT_EQ(std::ssize(filled.node.values_in(filled.orders)), filled.acknowledged);
  EXPECT_THAT(filled.node.logged(Level::error), IsEmpty());
}

TEST(NearlyFullDisk, RecoversWhenRecordsAreDeleted) {
  FilledNode filled{"100000"};
  EXPECT_EQ(filled.delete_all_records(), ErrorCode::none);
  EXPECT_EQ(filled.offer_after(5s), ErrorCode::none);
}

TEST(NearlyFullDisk, RecoversByRetention) {
  FilledNode filled{"100000"};
  const wire::IncrementalAlterConfigsRequest request{
      .resources = {{.type = wire::ResourceType::topic,
                     .name = "orders",
                     .configs = {{.name = "retention.bytes", .value = "40000"}}}}};
  filled.node.call(request);
  EXPECT_EQ(filled.offer_after(5s), ErrorCode::none);
}

TEST(NearlyFullDisk, RecoversWhenOthersMakeRoom) {
  FilledNode filled{"100000"};
  filled.enlarge_disk();
  EXPECT_EQ(filled.offer_after(2s), ErrorCode::none);
  EXPECT_THAT(filled.node.logged(Level::info), Contains(HasSubstr("has room again")));
}

TEST(NearlyFullDisk, WithoutAReserveNothingCanBeDeleted) {
  FilledNode filled{"0"};
  EXPECT_THAT(filled.node.logged(Level::error), Contains(HasSubstr("No space left")));
  EXPECT_NE(filled.delete_all_records(), ErrorCode::none);
}

TEST(NearlyFullDisk, AFollowerLeavesTheIsrAtOnceAndComesBack) {
  TestCluster cluster;
  cluster.restart(3, small_files_and_a_reserve_of("100000"));
  const TopicId orders = cluster.place_topic("orders", nodes({1, 2, 3}));
  const sim::Remedy enlarge_disk = cluster.machine(3).drive().afflict({.free_bytes = 300'000});
  cluster.world().run_for(2s);

  const Duration began = cluster.world().now();
  for (int i = 0; i < 100; ++i) ASSERT_EQ(offer_5_kb(cluster, orders), ErrorCode::none);
  EXPECT_LT(cluster.world().now() - began, 10s) << "replica.lag.time.max.ms is 30 s";
  EXPECT_EQ(cluster.partition().isr, nodes({1, 2}));
  EXPECT_THAT(cluster.logged(Level::error), IsEmpty());

  enlarge_disk();
  EXPECT_TRUE(cluster.eventually([&] { return cluster.partition().isr.size() == 3; }));
}

TEST(NearlyFullDisk, CompactionLeavesTheReserveAlone) {
  TestNode node{{{"log.disk.reserve.bytes", "100000"}, {"log.cleaner.backoff.ms", "5000"}}};
  const TopicId prices =
      node.create_topic("prices", 1, {{"cleanup.policy", "compact"}, {"segment.bytes", "150000"}});
  for (int i = 0; i < 40; ++i) {
    const std::vector<Record> records{{.timestamp = {1000},
                                       .key = Bytes{std::to_string(i % 20)},
                                       .value = Bytes{std::string(5000, 'x')}}};
    node.produce(prices, build_batch(records, Compression::none, {}).encode());
  }
  const auto first_offset = [&] {
    const auto fetched = first_partition(node.call(fetch_request(prices, {0})));
    return batches_in(fetched.records).at(0).header.base_offset;
  };
  const sim::Remedy enlarge_disk = node.machine().drive().afflict({.free_bytes = 110'000});
  node.world().run_for(20s);
  EXPECT_THAT(node.logged(), Contains(HasSubstr("cannot be compacted: the disk is nearly full")));
  EXPECT_EQ(first_offset(), Offset{0});

  enlarge_disk();
  node.world().run_for(20s);
  EXPECT_GT(first_offset(), Offset{0});
}

}  // namespace
}  // namespace reprise::kafka
