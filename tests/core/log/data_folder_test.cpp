#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using testing::HasSubstr;

void expect_refused_untouched(LogRig& rig, const std::string& reason) {
  const auto before = rig.contents("data");
  const Result<void> opened = rig.try_to_open();
  ASSERT_FALSE(opened);
  EXPECT_THAT(opened.error().message, HasSubstr(reason));
  EXPECT_TRUE(rig.contents("data") == before);
}

TEST(DataFolder, MakesItsPathDurably) {
  LogRig rig;
  rig.folder_settings.path = "var/lib/reprise/";
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_synced();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.end(), Offset{1}); });
}

TEST(DataFolder, RefusesKafkasFolderAndAnyOtherThatHoldsFiles) {
  LogRig rig;
  rig.drive.write("data/holiday.jpg", "...");
  expect_refused_untouched(rig, "holds \"holiday.jpg\"");
  rig.drive.write("data/meta.properties", "version=1");
  expect_refused_untouched(rig, "a data folder of Apache Kafka");
}

TEST(DataFolder, RefusesAnotherNodesFolder) {
  LogRig rig;
  rig.try_to_open().value();
  rig.folder_settings.node = {2};
  expect_refused_untouched(rig, "belongs to node 1");
}

TEST(DataFolder, RefusesASecondBroker) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    EXPECT_THAT(DataFolder::open(open.env, rig.folder_settings).error().message,
                HasSubstr("another broker"));
  });
}

TEST(DataFolder, RefusesEachFileOfALaterReleaseByItsVersion) {
  const std::pair<const char*, std::string_view> files[] = {
      {"data/identity", "RPID"},
      {"data/checkpoint", "RPCP"},
      {"data/journal.0", "RPJR"},
      {"data/orders-0/partition.meta", "RPLI"}};
  for (const auto& [path, magic] : files) {
    LogRig rig;
    rig.run([](const OpenLog&) {});
    rig.drive.write(path, join(seal_fields({magic, 9}, {Bytes{"the future"}})).view());
    expect_refused_untouched(rig, "format version 9");
  }
}

TEST(DataFolder, LeavesACopyOfAPartitionAlone) {
  LogRig rig;
  rig.run([](const OpenLog&) {});
  rig.drive.write("data/orders-0.bak/partition.meta",
                  rig.drive.read("data/orders-0/partition.meta"));
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.folder(), "data/orders-0"); });
  EXPECT_TRUE(rig.drive.exists("data/orders-0.bak/partition.meta"));
}

TEST(DataFolder, GivesANewLogNothingOfTheOneDeletedFromItsPlace) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"checkpointed"});
    open.folder.checkpoint_everything().value();
    open.append({"journaled"});
    open.wait_until_synced();
    open.append({"under way"});
    open.folder.remove(orders_id, std::array{0}).value();
    EXPECT_EQ(open.log.readable().code(), ErrorCode::unknown_topic_or_partition);
    open.folder.create(orders_id, "orders", std::array{0}).value();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_TRUE(open.log.writable());
    EXPECT_EQ(open.log.end(), Offset{0});
  });
}

}  // namespace
}  // namespace reprise
