#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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
    open.folder.remove(std::array{PartitionId{orders_id, 0}}).value();
    EXPECT_EQ(open.log.readable().code(), ErrorCode::unknown_topic_or_partition);
    open.folder.create(logs_of_orders({0})).value();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_TRUE(open.log.writable());
    EXPECT_EQ(open.log.end(), Offset{0});
  });
}

TEST(DataFolder, MakesAndRemovesLogsOfSeveralTopicsAtOnce) {
  constexpr TopicId other{{8}};
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    const std::vector<WantedLog> wanted{
        {orders_id, {"orders", 1}}, {other, {"other", 0}}, {other, {"other", 1}}};
    open.folder.create(wanted).value();
    open.folder.remove(std::vector<PartitionId>{{orders_id, 1}, {other, 0}}).value();
  });
  rig.machine.power_loss();
  rig.run([&](const OpenLog& open) {
    EXPECT_FALSE(open.folder.find(orders_id, 1) || open.folder.find(other, 0));
    EXPECT_TRUE(open.folder.find(other, 1));
    EXPECT_THAT(open.folder.missing(), IsEmpty());
  });
}

TEST(DataFolder, RemovesSomePartitionsWhileItMakesOthersAndMissesNone) {
  constexpr TopicId other{{8}};
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    open.folder.create(logs_of_orders({0, 1, 2})).value();
    Scope beside{open.env};
    beside.spawn([&] { open.folder.create(std::array{WantedLog{other, {"other", 0}}}).value(); });
    open.folder.remove(std::array{PartitionId{orders_id, 1}}).value();
    beside.join();
  });
  rig.machine.power_loss();
  rig.run([&](const OpenLog& open) {
    EXPECT_FALSE(open.folder.find(orders_id, 1));
    EXPECT_TRUE(open.folder.find(orders_id, 2) && open.folder.find(other, 0));
    EXPECT_THAT(open.folder.missing(), IsEmpty());
  });
}

TEST(DataFolder, DoubtsALogThatReplacesAMissingOne) {
  LogRig rig;
  rig.run([](const OpenLog& open) { open.folder.create(logs_of_orders({1})).value(); });
  for (const auto& [path, content] : rig.contents("data/orders-1")) rig.drive.remove(path);
  rig.drive.remove("data/orders-1");
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.folder.missing(), ElementsAre(PartitionId{orders_id, 1}));
    open.folder.create(logs_of_orders({1})).value();
    EXPECT_THAT(open.folder.missing(), IsEmpty());
  });
  rig.run([](const OpenLog& open) {
    EXPECT_TRUE(open.folder.find(orders_id, 1)->in_doubt());
    EXPECT_FALSE(open.log.in_doubt());
  });
}

TEST(DataFolder, GoesOnWithoutAPartitionWhosePlaceIsTaken) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    rig.drive.write("data/orders-1/holiday.jpg", "...");
    EXPECT_THAT(open.folder.create(logs_of_orders({1, 2})).error().message,
                HasSubstr("data/orders-1 is in the way"));
    EXPECT_TRUE(open.folder.health() && open.folder.find(orders_id, 2));
  });
}

TEST(DataFolder, OpensAgainInTheSameProcessOnceItsDiskWorks) {
  LogRig rig;
  rig.world.run(rig.machine, [&](const Env& env) {
    const ClaimedFolder claim = claim_folder(env, "data", {1}).value();
    auto folder = DataFolder::open(env, rig.folder_settings, claim).value();
    const auto mend = rig.drive.afflict({.failing = {sim::DiskOperation::sync}});
    EXPECT_FALSE(folder->create(logs_of_orders({0})));
    EXPECT_FALSE(folder->health());
    EXPECT_FALSE(probe_disk(env, "data"));
    folder.reset();

    mend();
    const auto before = rig.contents("data");
    probe_disk(env, "data").value();
    EXPECT_TRUE(rig.contents("data") == before);
    await(env, env.disk.settle()).value();
    folder = DataFolder::open(env, rig.folder_settings, claim).value();
    EXPECT_TRUE(folder->create(logs_of_orders({0})));
  });
}

TEST(DataFolder, TellsTheLifeOfALog) {
  using enum Fact::Kind;
  using Told = std::pair<Fact::Kind, std::int64_t>;
  std::vector<Told> told;
  const auto hear = [&](std::string_view, const Fact& fact) {
    told.emplace_back(fact.kind, fact.offset.value);
  };
  LogRig rig{{.rare_turns = false, .witness = hear}};
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.append({"b"});
    open.wait_until_synced();
  });
  rig.drive.write(rig.files_ending(".log").front(), "");
  rig.run([](const OpenLog& open) {
    open.log.truncate({1}).value();
    open.log.restart_at({.offset = {9}}).value();
    open.log.condemn({});
    open.folder.remove(std::array{PartitionId{orders_id, 0}}).value();
  });
  const std::vector<Told> expected{{created, 0},   {appended, 0}, {appended, 1},  {synced, 2},
                                   {recovered, 2}, {cut, 1},      {restarted, 9}, {synced, 9},
                                   {damaged, -1},  {removed, -1}};
  EXPECT_EQ(told, expected);
}

}  // namespace
}  // namespace reprise
