#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

// Three batches, each too large for the journal, and no checkpoint after them.
void sync_three_large_batches(LogRig& rig) {
  rig.run([](const OpenLog& open) {
    for (const char letter : {'a', 'b', 'c'}) {
      open.append({std::string(100'000, letter)});
      open.wait_until_synced();
    }
    sleep_for(open.env, std::chrono::seconds{1});
  });
}

void checkpoint_four_segments(LogRig& rig) {
  rig.log_settings = {.segment_bytes = 250, .index_interval = 0};
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 12; ++i) open.append({"x"}, {i}, {{5}, {0}, i});
    open.folder.checkpoint_everything().value();
  });
  ASSERT_THAT(rig.files_ending(".log"), SizeIs(4));
}

TEST(Recovery, ReadsOnlyWhatCameAfterTheCheckpoint) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 50; ++i) open.append({std::string(100'000, 'x')});
    open.folder.checkpoint_everything().value();
    open.append({"after"});
    open.wait_until_synced();
  });
  rig.drive.counters = {};
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.end(), Offset{51}); });
  EXPECT_LT(rig.drive.counters.bytes_read, 100'000U);
}

TEST(Recovery, TakesFromTheJournalWhatTheSegmentLost) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.append({"b"});
    open.wait_until_synced();
  });
  rig.drive.write(rig.files_ending(".log").front(), "");
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), ElementsAre("a", "b")); });
}

TEST(Recovery, BelievesTheJournalOverASegmentWhoseEpochIsTorn) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a"}, {1000}, {}, LeaderEpoch{3});
    open.wait_until_synced();
  });
  rig.drive.overwrite(rig.files_ending(".log").front(), 12, std::string(4, '\0'));
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.epochs().at({0}), LeaderEpoch{3}); });
}

TEST(Recovery, CutsATornTailAndGoesOnInANewSegment) {
  LogRig rig;
  rig.log_settings.caches_writes = true;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.append({"torn"});
    open.wait_until_written();
  });
  const std::string path = rig.files_ending(".log").front();
  rig.drive.overwrite(path, rig.drive.read(path).size() - 3, "?");
  rig.run([](const OpenLog& open) {
    open.append({"b"});
    EXPECT_THAT(open.values(), ElementsAre("a", "b"));
  });
  EXPECT_THAT(rig.files_ending(".log"), SizeIs(2));
}

TEST(Recovery, LeavesALogWithARottenSyncedBatchOfflineAndUntouched) {
  LogRig rig;
  sync_three_large_batches(rig);
  rig.drive.overwrite(rig.files_ending(".log").front(), 150'000, "?");
  const auto before = rig.contents("data/orders-0");

  for (int restart = 0; restart < 3; ++restart) {
    rig.run([](const OpenLog& open) {
      ASSERT_FALSE(open.log.readable());
      EXPECT_THAT(open.log.writable().error().message, HasSubstr("good up to offset 1"));
      EXPECT_TRUE(open.folder.health());
    });
  }
  EXPECT_TRUE(rig.contents("data/orders-0") == before);

  rig.drive.overwrite(rig.files_ending(".log").front(), 150'000, "b");
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), SizeIs(3)); });
}

TEST(Recovery, KnowsRotFromATornTailAfterAPowerLossWhateverTheJournalsSize) {
  for (const std::uint64_t journal_bytes : {0, 64, 1 << 20}) {
    LogRig rig;
    rig.folder_settings.journal_bytes = journal_bytes;
    sync_three_large_batches(rig);
    rig.machine.power_loss();
    rig.drive.overwrite(rig.files_ending(".log").front(), 250'000, "?");
    rig.run([](const OpenLog& open) {
      open.log.scrub([](const Batch&) {}).value();
      EXPECT_TRUE(open.log.damage());
      EXPECT_EQ(open.log.end(), Offset{3});
    });
  }
}

TEST(Recovery, WouldTakeRotForATornTailWithoutItsSafeguard) {
  LogRig rig{
      {.safeguards = Safeguards{}.without(Safeguard::rot_as_torn_tail), .rare_turns = false}};
  sync_three_large_batches(rig);
  rig.drive.overwrite(rig.files_ending(".log").front(), 150'000, "?");
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), SizeIs(1)); });
}

TEST(Recovery, NoticesAMissingSegment) {
  LogRig rig;
  checkpoint_four_segments(rig);
  rig.drive.remove(rig.files_ending(".log")[1]);
  rig.run([](const OpenLog& open) {
    ASSERT_FALSE(open.log.readable());
    EXPECT_THAT(open.log.readable().error().message, HasSubstr("00000000000000000003.log"));
  });
}

TEST(Recovery, RebuildsMissingIndexes) {
  LogRig rig;
  checkpoint_four_segments(rig);
  for (const std::string& path : rig.files_ending("index")) rig.drive.remove(path);
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.values(), SizeIs(12));
    EXPECT_EQ(open.log.find_time({7}, {12}).value()->offset, Offset{7});
  });
  EXPECT_THAT(rig.files_ending("index"), SizeIs(8));
}

TEST(Recovery, RefusesADamagedCheckpointAndDoesWithoutOne) {
  LogRig rig;
  checkpoint_four_segments(rig);
  rig.drive.overwrite("data/checkpoint", 20, "???");
  EXPECT_THAT(rig.try_to_open().error().message, HasSubstr("data/checkpoint is damaged"));

  rig.drive.remove("data/checkpoint");
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.values(), SizeIs(12));
    EXPECT_TRUE(open.log.producers().check(batch_of({"x"}, {}, {{5}, {0}, 11}).header).value());
  });
}

TEST(Recovery, CutsNothingWhenThereIsNoCheckpoint) {
  for (const std::size_t segment : {0, 3}) {
    LogRig rig;
    rig.folder_settings.journal_bytes = 0;
    checkpoint_four_segments(rig);
    rig.drive.remove("data/checkpoint");
    rig.drive.overwrite(rig.files_ending(".log")[segment], 100, "???");
    const auto before = rig.contents("data/orders-0");
    for (int restart = 0; restart < 2; ++restart) {
      rig.run([](const OpenLog& open) { EXPECT_FALSE(open.log.readable()); });
    }
    EXPECT_TRUE(rig.contents("data/orders-0") == before);
  }
}

TEST(Recovery, IgnoresWhatTheJournalHeldBeforeACutWhenThereIsNoCheckpoint) {
  // The new tail is shorter or longer than the old, and is journaled or only noted.
  for (const std::size_t records : {1, 5}) {
    for (const std::size_t size : {1, 100'000}) {
      SCOPED_TRACE(testing::Message{} << records << " of " << size);
      LogRig rig;
      rig.run([&](const OpenLog& open) {
        for (const char* value : {"kept", "a", "b", "c"}) open.append({value}, {}, {}, {1});
        open.wait_until_synced();
        open.log.truncate({1}).value();
        open.append(std::vector(records, std::string(size, 'x')), {}, {}, {2});
        open.wait_until_synced();
        sleep_for(open.env, std::chrono::seconds{1});
      });
      rig.drive.remove("data/checkpoint");
      rig.run([&](const OpenLog& open) {
        ASSERT_TRUE(open.log.readable());
        EXPECT_THAT(open.values(), SizeIs(1 + records));
      });
    }
  }
}

TEST(Recovery, FindsTheJournalWrittenToTheEndOfAPageAndNoFurther) {
  LogRig rig;
  const std::array journals{"data/journal.0", "data/journal.1"};
  rig.run([](const OpenLog&) {});
  for (const char* path : journals) rig.drive.write(path, std::string(8192, '?'));
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_synced();
  });
  const auto zeros_end = [&](const char* path) { return rig.drive.read(path).rfind('\0') + 1; };
  EXPECT_EQ(zeros_end(journals[0]) + zeros_end(journals[1]), 4096U);
}

TEST(Recovery, StillKnowsALogThatWasAwayForAStart) {
  LogRig rig;
  checkpoint_four_segments(rig);
  rig.run([](const OpenLog& open) { open.log.trim({1}).value(); });
  const std::string identity = rig.drive.read("data/orders-0/partition.meta");
  rig.drive.remove("data/orders-0/partition.meta");
  rig.try_to_open().value();

  rig.drive.write("data/orders-0/partition.meta", identity);
  rig.drive.overwrite(rig.files_ending(".log").front(), 65, "?");
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.start(), Offset{1});
    EXPECT_EQ(open.log.end(), Offset{12});
  });
}

TEST(Recovery, KeepsTheJournalsBatchesForADamagedLogUntilItIsRestored) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.folder.checkpoint_everything().value();
  });
  const std::string path = rig.files_ending(".log").front();
  const std::string copy = rig.drive.read(path);
  rig.run([](const OpenLog& open) {
    open.append({"b"});
    open.wait_until_synced();
  });
  rig.drive.write(path, "");
  for (int restart = 0; restart < 2; ++restart) {
    rig.run([](const OpenLog& open) { EXPECT_FALSE(open.log.readable()); });
  }
  rig.drive.write(path, copy);
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), ElementsAre("a", "b")); });
}

TEST(Recovery, AcceptsAShorterCopyOnceTheCheckpointAndTheJournalAreGone) {
  LogRig rig;
  checkpoint_four_segments(rig);
  rig.drive.remove(rig.files_ending(".log").back());
  rig.run([](const OpenLog& open) { EXPECT_FALSE(open.log.readable()); });
  for (const char* path : {"data/checkpoint", "data/journal.0", "data/journal.1"}) {
    if (rig.drive.exists(path)) rig.drive.remove(path);
  }
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), SizeIs(9)); });
}

}  // namespace
}  // namespace reprise
