#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::SizeIs;

constexpr std::uint64_t small_batch_size = 69;

// Segments at 0, 3 and 6, of three batches each. A batch's epoch and time are its offset.
void store_nine_batches(LogRig& rig) {
  rig.log_settings = {.segment_bytes = 250, .index_interval = 0};
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 9; ++i) {
      EXPECT_EQ(open.append({"x"}, {i}, {{5}, {0}, i}, {i}).header.size(), small_batch_size);
    }
    open.folder.checkpoint_everything().value();
  });
}

void rot_in_batch_four(LogRig& rig, std::uint64_t byte) {
  rig.drive.flip_bit(rig.files_ending(".log")[1], (small_batch_size + byte) * 8);
}

TEST(Damage, InAnyByteOfABatchIsFoundBeforeItIsServed) {
  for (std::uint64_t byte = 0; byte < small_batch_size; ++byte) {
    SCOPED_TRACE(byte);
    LogRig rig;
    store_nine_batches(rig);
    rot_in_batch_four(rig, byte);
    rig.run([](const OpenLog& open) {
      int calls = 0;
      open.log.observe([&] { ++calls; });
      EXPECT_EQ(open.log.read({3}, {9}, 1000, true)->size, small_batch_size);
      EXPECT_TRUE(open.log.damage() && open.log.in_doubt());
      EXPECT_EQ(calls, 1);
      open.log.observe({});
      EXPECT_EQ(open.log.read({4}, {9}, 1000, true).code(), ErrorCode::kafka_storage_error);
      EXPECT_FALSE(open.log.read_batches({4}, {9}, 1000));
      EXPECT_THAT(open.log.read_batches({5}, {9}, 1000).value(), SizeIs(1));
      EXPECT_TRUE(open.log.writable());
    });
  }
}

TEST(Damage, IsLookedForOnceInOldBytesAndNeverInNewOnes) {
  LogRig rig;
  const auto bytes_read_to_serve = [&](const OpenLog& open) {
    rig.drive.counters = {};
    EXPECT_GT(open.log.read({0}, {1}, 1, true)->size, 3'000'000U);
    return rig.drive.counters.bytes_read;
  };
  rig.run([&](const OpenLog& open) {
    open.append({std::string(3'000'000, 'x')});
    open.folder.checkpoint_everything().value();
    EXPECT_LT(bytes_read_to_serve(open), 10'000U);
  });
  rig.run([&](const OpenLog& open) {
    EXPECT_GT(bytes_read_to_serve(open), 3'000'000U);
    EXPECT_LT(bytes_read_to_serve(open), 10'000U);
  });
}

TEST(Damage, IsFoundByTheScrubberAtItsOwnPaceAndSalvaged) {
  LogRig rig;
  store_nine_batches(rig);
  rig.folder_settings.scrub_interval = 1min;
  rig.folder_settings.scrub_bytes_per_second = small_batch_size;
  rig.run([&](const OpenLog& open) {
    const Instant opened = open.env.clock.now();
    sleep_for(open.env, 30s);
    EXPECT_FALSE(open.log.damage());
    rot_in_batch_four(rig, 65);
    wait(open.env, open.log.progress(), [&] { return open.log.damage().has_value(); });
    // The second pass begins after 70 s, and takes a second for each of four good batches.
    EXPECT_EQ(std::chrono::round<std::chrono::seconds>(open.env.clock.now() - opened), 74s);
    EXPECT_FALSE(open.log.read({4}, {9}, 1000, true));

    open.log.salvage().value();
    EXPECT_FALSE(open.log.damage() || open.log.in_doubt());
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.values(), SizeIs(3));
    EXPECT_FALSE(open.log.in_doubt());
  });
}

TEST(Damage, ThatAReadFindsLeavesTheLogInDoubtAfterARestart) {
  LogRig rig;
  store_nine_batches(rig);
  rot_in_batch_four(rig, 65);
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.read({4}, {9}, 1000, true));
    open.log.settle_doubt();
    sleep_for(open.env, 2s);
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.damage());
    EXPECT_TRUE(open.log.in_doubt());
  });
}

TEST(Damage, ThatWasBeingDroppedDoesNotComeBackAsANewEpoch) {
  LogRig rig;
  store_nine_batches(rig);
  rot_in_batch_four(rig, 14);
  rig.run([&](const OpenLog& open) {
    EXPECT_FALSE(open.log.read({4}, {9}, 1000, true));
    rig.drive.fails = [](sim::DiskOperation operation, std::string_view) {
      return operation == sim::DiskOperation::remove;
    };
    EXPECT_FALSE(open.log.salvage());
  });
  rig.drive.fails = nullptr;
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.end(), Offset{3});
    EXPECT_EQ(open.log.epochs().latest().epoch, LeaderEpoch{2});
  });
}

TEST(Damage, EndsWhenATrimRemovesIt) {
  LogRig rig;
  store_nine_batches(rig);
  rot_in_batch_four(rig, 65);
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.read({4}, {9}, 1000, true));
    open.log.trim({5}).value();
    EXPECT_TRUE(open.log.damage());
    open.log.trim({6}).value();
    EXPECT_FALSE(open.log.damage() || open.log.in_doubt());
  });
}

TEST(Damage, LeavesALogItsClaimsUntilItIsSalvaged) {
  LogRig rig;
  store_nine_batches(rig);
  rig.run([](const OpenLog& open) {
    open.append({std::string(100'000, 'x')}, {}, {}, {20});
    open.wait_until_synced();
    sleep_for(open.env, 1s);
  });
  // In its epoch, which no checksum covers.
  rig.drive.overwrite(rig.files_ending(".log").back(), 15, "\x15");
  for (int restart = 0; restart < 2; ++restart) {
    rig.run([](const OpenLog& open) {
      EXPECT_FALSE(open.log.readable() || open.log.truncate({1}));
      EXPECT_EQ(open.log.end(), Offset{10});
      EXPECT_EQ(open.log.epochs().latest().epoch, LeaderEpoch{20});
    });
  }
  rig.run([](const OpenLog& open) {
    open.log.salvage().value();
    open.append({"again"}, {}, {}, {8});
    open.wait_until_synced();
  });
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), SizeIs(10)); });
}

TEST(Damage, StopsATruncationThatWouldCutMoreThanWasAsked) {
  LogRig rig;
  store_nine_batches(rig);
  rot_in_batch_four(rig, 65);
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.truncate({5}));
    EXPECT_EQ(open.log.end(), Offset{9});
    EXPECT_TRUE(open.log.damage() && open.folder.health());
  });
}

TEST(Damage, ToAProducersFileCostsOneMoreSegmentAndNotTheFolder) {
  LogRig rig;
  store_nine_batches(rig);
  rig.drive.overwrite(rig.files_ending(".producers").back(), 20, "???");
  rig.run([](const OpenLog& open) {
    EXPECT_FALSE(open.log.truncate({7}));
    EXPECT_TRUE(open.log.damage() && open.folder.health());
    open.log.salvage().value();
    EXPECT_EQ(open.log.end(), Offset{3});
    EXPECT_FALSE(open.log.producers().check(batch_of({"x"}, {}, {{5}, {0}, 3}).header).value());
  });
}

TEST(Damage, ToATimeIndexMakesNoLookupSkipARecord) {
  LogRig rig;
  store_nine_batches(rig);
  // Its first entry now says that nothing up to offset 2 is later than time 0.
  rig.drive.overwrite(rig.files_ending(".timeindex").front(), 7, std::string{"\0\0\0\0\2", 5});
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.find_time({1}, {9}).value()->offset, Offset{1});
    EXPECT_FALSE(open.log.damage());
  });
}

TEST(Damage, ThatTheOwnerDeclaresCostsEverything) {
  LogRig rig;
  store_nine_batches(rig);
  rig.run([](const OpenLog& open) {
    open.append({"under way"}, {}, {}, {9});
    open.log.condemn({ErrorCode::kafka_storage_error, "it is from another cluster"});
    EXPECT_THAT(open.log.writable().error().message, testing::HasSubstr("another cluster"));
    open.log.salvage().value();
    open.append({"new"});
    EXPECT_THAT(open.values(), testing::ElementsAre("new"));
  });
}

}  // namespace
}  // namespace reprise
