#include <gmock/gmock.h>

#include "core/log/rewrite.hpp"
#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::AnyOf;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::uint64_t digit_batch_size = 69;

// "0" to "8" in three finished segments, and "9". A batch's epoch and time are its offset.
void append_digits(const OpenLog& open) {
  for (int i = 0; i < 10; ++i) {
    open.append({std::to_string(i)}, {i}, {}, {i});
    if (i % 3 == 2) open.log.roll();
  }
  open.wait_until_synced();
}

// The first segment has gaps before, between and after its batches. The second is all gap.
void append_sparse_digits(const OpenLog& open) {
  append_digits(open);
  open.compact({0}, {6}, {0, 2, 3, 5}).value();
  open.compact({6}, {9}, {6, 7, 8}).value();
}

void expect_sparse_digits(const OpenLog& open) {
  EXPECT_THAT(open.values(), ElementsAre("1", "4", "9"));
  for (const auto& [from, found] : {std::pair{0, 1}, {2, 4}, {3, 4}, {5, 9}, {7, 9}}) {
    const FileRange range = open.log.read({from}, {10}, 1, true).value();
    EXPECT_EQ(open.batches_in(range).at(0).header.base_offset, Offset{found});
    EXPECT_EQ(open.log.find_time({from}, {10}).value()->offset, Offset{found});
  }
  EXPECT_EQ(open.log.read({5}, {9}, 1000, true)->size, 0U);
  EXPECT_EQ(open.log.read({0}, {3}, 1000, true)->size, digit_batch_size);
  EXPECT_GE(open.log.sparse_below(), Offset{9});
  open.log.scrub([](const Batch&) {}).value();
  EXPECT_FALSE(open.log.damage());
}

void expect_every_epoch(const OpenLog& open) {
  for (int i = 0; i < 10; ++i) EXPECT_EQ(open.log.epochs().at({i}), LeaderEpoch{i});
}

TEST(Gaps, AreSteppedOverByReadsAndLookups) {
  for (const std::int64_t index_interval : {0, 4096}) {
    LogRig rig;
    rig.log_settings.index_interval = index_interval;
    rig.run([](const OpenLog& open) {
      append_sparse_digits(open);
      expect_sparse_digits(open);
    });
    rig.machine.power_loss();
    rig.run(expect_sparse_digits);
    rig.run(expect_every_epoch);
    EXPECT_THAT(rig.files_ending(".log"), SizeIs(3));
  }
}

TEST(Gaps, OutliveTheCheckpointAndTheIndexes) {
  for (const std::string file : {"data/checkpoint", "data/orders-0/00000000000000000000.index"}) {
    LogRig rig;
    rig.log_settings.index_interval = 0;
    rig.run([&](const OpenLog& open) {
      append_sparse_digits(open);
      await(open.env, open.env.disk.remove(file)).value();
    });
    rig.run(expect_sparse_digits);
    rig.run(expect_sparse_digits);
  }
}

TEST(Gaps, HideNoRottenOffset) {
  for (std::uint64_t batch = 0; batch < 2; ++batch) {
    for (std::uint64_t bit = 0; bit < 8; ++bit) {
      LogRig rig;
      rig.run(append_sparse_digits);
      rig.drive.flip_bit(rig.files_ending(".log")[0], (batch * digit_batch_size + 7) * 8 + bit);
      rig.run([&](const OpenLog& open) {
        EXPECT_FALSE(open.log.read({batch == 0 ? 0 : 2}, {10}, 1000, true));
        EXPECT_TRUE(open.log.damage());
      });
    }
  }
}

TEST(Gaps, WhoseNotesAreRottenOrMissingAreDamage) {
  LogRig rig;
  rig.run(append_sparse_digits);
  const std::string notes = rig.files_ending(".gaps").back();
  rig.drive.flip_bit(notes, 20 * 8);
  rig.run([&](const OpenLog& open) {
    open.log.scrub([](const Batch&) {}).value();
    EXPECT_TRUE(open.log.damage());
    await(open.env, open.env.disk.remove(notes)).value();
  });
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.readable());
    open.log.salvage().value();
    EXPECT_EQ(open.log.end(), Offset{6});
    EXPECT_THAT(open.values(), ElementsAre("1", "4"));
  });
}

TEST(Gaps, AreCutLikeBatches) {
  for (const auto& [offset, end] : {std::pair{8, 6}, {6, 6}, {5, 5}, {4, 4}, {3, 2}, {1, 1}}) {
    LogRig rig;
    rig.run([&](const OpenLog& open) {
      append_sparse_digits(open);
      open.log.truncate({offset}).value();
      EXPECT_EQ(open.log.end(), Offset{end});
      EXPECT_EQ(open.log.sparse_below(), Offset{end});
      open.append({"new"}, {}, {}, {20});
      open.wait_until_synced();
    });
    rig.machine.power_loss();
    rig.run([&](const OpenLog& open) {
      EXPECT_EQ(open.batches().back().header.base_offset, Offset{end});
    });
  }
}

TEST(Gaps, ReachACopyWithTheEpochsThatBeginInThem) {
  for (const std::uint64_t bytes_at_once : {1, 1000}) {
    LogRig rig;
    rig.run([&](const OpenLog& follower) {
      const OpenLog leader = follower.partition(1);
      append_sparse_digits(leader);
      follower.copy_from(leader.log, bytes_at_once);
      follower.wait_until_synced();
      expect_sparse_digits(follower);
    });
    rig.machine.power_loss();
    rig.run(expect_sparse_digits);
    rig.run(expect_every_epoch);
  }
}

TEST(Gaps, MayBeWiderThanAnIndexCanCount) {
  constexpr Offset far{5'000'000'000};
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    open.append({"near"});
    open.log.skip_gaps({.gaps = {{{1}, far}}});
    open.append({"far"});
    open.log.roll();
    open.wait_until_synced();
    open.compact({0}, far + 1, {}).value();
    EXPECT_THAT(open.log.segments(), SizeIs(3));
  });
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), ElementsAre("near", "far")); });
}

TEST(Swap, LeavesTheOldSegmentsOrTheNewOneWhereverThePowerFails) {
  std::set<std::size_t> outcomes;
  bool is_done = false;
  for (int operations = 0; !is_done; ++operations) {
    SCOPED_TRACE(operations);
    LogRig rig{{.seed = static_cast<std::uint64_t>(operations), .rare_turns = false}};
    rig.run([&](const OpenLog& open) {
      append_digits(open);
      rig.drive.fails = [&, left = operations](sim::DiskOperation, std::string_view) mutable {
        if (left-- == 0) rig.world.after(0s, [&] { rig.machine.power_loss(); });
        return false;
      };
      open.compact({0}, {9}, {0, 2, 3, 5, 6, 7, 8}).value();
      rig.drive.fails = nullptr;
      is_done = true;
    });
    rig.drive.fails = nullptr;
    rig.run([&](const OpenLog& open) {
      const std::size_t count = open.values().size();
      outcomes.insert(count);
      EXPECT_EQ(open.log.marks().compacted_below, Offset{count == 3 ? 9 : 0});
      EXPECT_THAT(rig.files_ending(".log"), SizeIs(open.log.segments().size()));
    });
    EXPECT_THAT(rig.files_ending(".staged"), IsEmpty());
  }
  EXPECT_THAT(outcomes, ElementsAre(3, 10));
}

TEST(Swap, DisturbsNoReader) {
  LogRig rig{{}};
  rig.drive.open_file_budget = 1;
  rig.run([](const OpenLog& open) {
    append_digits(open);
    const FileRange old = open.log.read({0}, {1}, 1000, true).value();
    Scope readers{open.env};
    for (int i = 0; i < 8; ++i) {
      readers.spawn([&] {
        for (;;) {
          const Offset found = open.log.read_batches({3}, {10}, 1).value().at(0).header.base_offset;
          ASSERT_THAT(found.value, AnyOf(3, 4));
          yield(open.env);
        }
      });
    }
    for (int i = 0; i < 5; ++i) open.compact({0}, {9}, {0, 3}).value();
    EXPECT_EQ(open.batches_in(old).at(0).header.base_offset, Offset{0});
  });
}

TEST(Swap, GivesWayToATrimACutOrARemoval) {
  const std::function<void(const OpenLog&)> intrusions[] = {
      [](const OpenLog& open) { open.log.trim({3}).value(); },
      [](const OpenLog& open) { open.log.truncate({8}).value(); },
      [](const OpenLog& open) {
        open.folder.remove(std::array{PartitionId{orders_id, 0}}).value();
      }};
  for (const auto& intrude : intrusions) {
    LogRig rig;
    rig.run([&](const OpenLog& open) {
      append_digits(open);
      const auto rewrite = Rewrite::begin(open.log, {0}, {9}, 1000).value();
      while (!rewrite->read(1000)->empty()) EXPECT_FALSE(rewrite->overtaken());
      intrude(open);
      EXPECT_FALSE(rewrite->commit({}));
      EXPECT_TRUE(rewrite->overtaken() && open.folder.health());
    });
  }
}

TEST(Swap, ThatCannotWriteItsFilesLeavesNoneAndHarmsNothing) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    append_digits(open);
    rig.fail_next_sync_of(".staged");
    EXPECT_FALSE(open.compact({0}, {9}, {1}));
    sleep_for(open.env, 1s);
    EXPECT_THAT(rig.files_ending(".staged"), IsEmpty());
    EXPECT_THAT(open.values(), SizeIs(10));
    open.compact({0}, {9}, {1}).value();
  });
}

TEST(Swap, IsNotUndoneInSilenceByAnOlderCopyOfTheFolder) {
  LogRig rig;
  rig.run(append_digits);
  const std::string first = rig.files_ending(".log").front();
  const std::string before = rig.drive.read(first);
  rig.run([](const OpenLog& open) { open.compact({0}, {3}, {0}).value(); });
  rig.drive.overwrite(first, 0, before);
  rig.run([](const OpenLog& open) { EXPECT_TRUE(open.log.damage()); });
}

TEST(Swap, KeepsTheNoteOfAnAbortAsLongAsItsMarker) {
  LogRig{}.run([](const OpenLog& open) {
    for (int i = 0; i < 2; ++i) {
      open.transact(1, "aborted");
      open.end_transaction(1, false);
    }
    open.log.roll();
    open.compact({0}, {4}, {0, 1}).value();
    EXPECT_THAT(open.log.aborted_between({0}, {4}).value(),
                ElementsAre(AbortedTransaction{{1}, {2}, {3}}));
  });
}

TEST(Swap, LeavesAnEndToATransactionThatIsOpenAtAnOrigin) {
  LogRig{}.run([](const OpenLog& leader) {
    leader.transact(1, "aborted");
    leader.log.roll();
    leader.end_transaction(1, false);
    leader.log.roll();
    leader.wait_until_written();
    leader.log.trim({1}).value();
    leader.compact({1}, {2}, {1}).value();
    EXPECT_EQ(leader.batches().at(0).header.record_count, 0);
    leader.append({"later"});
    leader.wait_until_written();

    const OpenLog follower = leader.partition(1);
    follower.log.restart_at(leader.log.origin().value()).value();
    follower.copy_from(leader.log);
    EXPECT_THAT(follower.committed_values(), ElementsAre("later"));
  });
}

}  // namespace
}  // namespace reprise
