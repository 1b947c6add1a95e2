#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

// Segments at 0, 3 and 6, of one producer.
void store_three_segments(LogRig& rig) {
  rig.log_settings = {.segment_bytes = 250, .index_interval = 0};
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 9; ++i) open.append({"x"}, {i}, {{5}, {0}, i});
    open.folder.checkpoint_everything().value();
  });
}

TEST(BadSector, InASegmentIsDamageThatASalvageDrops) {
  LogRig rig;
  store_three_segments(rig);
  rig.drive.spoil(rig.files_ending(".log")[1], 100);
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.read({4}, {9}, 1000, true).code(), ErrorCode::kafka_storage_error);
    ASSERT_TRUE(open.log.damage());
    open.log.salvage().value();
    EXPECT_THAT(open.values(), testing::SizeIs(3));
  });
}

TEST(BadSector, InAnIndexHarmsNothing) {
  LogRig rig;
  store_three_segments(rig);
  rig.drive.spoil(rig.files_ending(".index")[1], 0);
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.log.read_batches({5}, {9}, 1000).value(), testing::SizeIs(1));
    EXPECT_FALSE(open.log.damage());
  });
}

TEST(BadSector, IsNotSuspectedAfterAFewFailedReads) {
  LogRig rig;
  store_three_segments(rig);
  rig.run([&](const OpenLog& open) {
    rig.drive.fails = [left = 3](sim::DiskOperation operation, std::string_view) mutable {
      return operation == sim::DiskOperation::read && left-- > 0;
    };
    EXPECT_THAT(open.values(), testing::SizeIs(9));
    EXPECT_FALSE(open.log.damage());
  });
}

TEST(BadSector, InTheJournalPutsEveryLogInDoubt) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_synced();
  });
  for (const char* path : {"data/journal.0", "data/journal.1"}) {
    if (rig.drive.exists(path)) rig.drive.spoil(path, 0);
  }
  EXPECT_EQ(rig.try_to_open().code(), ErrorCode::corrupt_message);

  rig.world.run(rig.machine, [](const Env& env) { abandon_checkpoint(env, "data").value(); });
  rig.run([](const OpenLog& open) {
    EXPECT_TRUE(open.log.in_doubt());
    EXPECT_THAT(open.values(), testing::ElementsAre("a"));
  });
}

TEST(LostCheckpoint, LeavesProducersKnownWhoseRecordsAreGone) {
  LogRig rig;
  store_three_segments(rig);
  rig.run([](const OpenLog& open) {
    open.log.roll();
    open.append({"y"});
    open.wait_until_synced();
    open.log.trim({9}).value();
    open.folder.checkpoint_everything().value();
  });
  rig.drive.remove("data/checkpoint");
  rig.run([](const OpenLog& open) {
    EXPECT_TRUE(open.log.producers().check(batch_of({"x"}, {}, {{5}, {0}, 8}).header).value());
  });
}

TEST(DamagedIdentity, OfALogIsWrittenAgainFromTheCheckpoint) {
  LogRig rig;
  store_three_segments(rig);
  const std::string identity = rig.drive.read("data/orders-0/partition.meta");
  rig.drive.flip_bit("data/orders-0/partition.meta", 130);
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.values(), testing::SizeIs(9));
    EXPECT_FALSE(open.log.in_doubt());
  });
  EXPECT_EQ(rig.drive.read("data/orders-0/partition.meta"), identity);
}

TEST(DamagedIdentity, OfAFolderIsReplacedOnlyIfItsCheckpointIsIntact) {
  LogRig rig;
  Uuid before;
  rig.run([&](const OpenLog& open) { before = open.folder.identity().directory; });
  rig.drive.flip_bit("data/identity", 130);
  rig.run([&](const OpenLog& open) { EXPECT_NE(open.folder.identity().directory, before); });

  rig.drive.flip_bit("data/identity", 130);
  rig.drive.remove("data/checkpoint");
  EXPECT_EQ(rig.try_to_open().code(), ErrorCode::corrupt_message);
}

}  // namespace
}  // namespace reprise
