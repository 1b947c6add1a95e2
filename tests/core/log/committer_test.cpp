#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

// Appends a record to each of 64 partitions, and returns the syncs that it took to make all
// durable.
std::uint64_t syncs_for_64_partitions(LogRig& rig, std::size_t record_size) {
  rig.run([&](const OpenLog& open) {
    constexpr TopicId wide{{64}};
    std::vector<WantedLog> wanted;
    wanted.reserve(64);
    for (std::int32_t index = 0; index < 64; ++index) wanted.push_back({wide, {"wide", index}});
    open.folder.create(wanted).value();

    std::vector<OpenLog> logs;
    for (const auto& [index, log] : open.folder.topics().at(wide)) {
      logs.push_back({open.env, open.folder, *log});
    }
    rig.drive.counters = {};
    for (const OpenLog& log : logs) log.append({std::string(record_size, 'x')});
    for (const OpenLog& log : logs) log.wait_until_synced();
  });
  return rig.drive.counters.syncs;
}

TEST(Committer, SharesSyncsAmongPartitionsThroughTheJournal) {
  LogRig with_journal;
  EXPECT_LT(syncs_for_64_partitions(with_journal, 100), 32U);

  LogRig without;
  without.folder_settings.journal_bytes = 0;
  EXPECT_GE(syncs_for_64_partitions(without, 100), 64U);
}

TEST(Committer, WritesLargeBatchesOnlyOnce) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    rig.drive.counters = {};
    open.append({std::string(200'000, 'x')});
    open.wait_until_synced();
    EXPECT_LT(rig.drive.counters.bytes_written, 250'000U);
  });
}

TEST(Committer, GathersAppendsIntoOneWrite) {
  LogRig rig;
  rig.log_settings.caches_writes = true;
  rig.run([&](const OpenLog& open) {
    rig.drive.counters = {};
    for (int i = 0; i < 100; ++i) open.append({"x"});
    open.wait_until_written();
    EXPECT_EQ(rig.drive.counters.writes, 1U);
  });
}

TEST(Committer, LeavesACachingLogUnsyncedUntilCachingStops) {
  LogRig rig;
  rig.folder_settings.checkpoint_interval = std::chrono::seconds{1};
  rig.log_settings.caches_writes = true;
  rig.run([&](const OpenLog& open) {
    rig.drive.counters = {};
    open.append({"a"});
    sleep_for(open.env, std::chrono::minutes{1});
    EXPECT_EQ(rig.drive.counters.syncs, 0U);
    EXPECT_EQ(open.log.synced(), Offset{0});

    open.log.configure({});
    open.wait_until_synced();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), testing::ElementsAre("a")); });
}

TEST(Committer, NeverRetriesAFailedSyncAndStillServesReads) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_synced();

    int failures = 1;
    rig.drive.fails = [&](sim::DiskOperation operation, std::string_view) {
      return operation == sim::DiskOperation::sync && failures-- > 0;
    };
    open.append({"b"});
    open.wait_until_synced();
    EXPECT_EQ(open.log.writable().code(), ErrorCode::kafka_storage_error);
    EXPECT_FALSE(open.folder.checkpoint_everything());
    EXPECT_EQ(open.log.synced(), Offset{1});
    EXPECT_THAT(open.log.read_batches({0}, {1}, 1000).value(), testing::SizeIs(1));
    rig.drive.fails = nullptr;
  });
}

// "b" is synced in its segment, and that fails once. The process then opens its folder again,
// appends "c", and loses power. Returns how far it had reported the log as synced, and what is
// left.
std::pair<Offset, Offset> synced_and_left_after_a_failed_sync(Safeguards safeguards) {
  LogRig rig{{.safeguards = safeguards, .rare_turns = false}};
  rig.folder_settings.journal_bytes = 0;
  Offset synced;
  rig.run([&](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_synced();
    rig.fail_next_sync_of(".log");
    open.append({"b"});
    open.wait_until_synced();
  });
  rig.run([&](const OpenLog& open) {
    open.append({"c"});
    open.wait_until_synced();
    synced = open.log.synced();
  });
  rig.machine.power_loss();
  Offset left{0};
  rig.run([&](const OpenLog& open) {
    const auto count = [&](const Batch& batch) { left = batch.header.next_offset(); };
    open.log.scrub(count).value();
  });
  return {synced, left};
}

TEST(Committer, BelievesNeitherASecondSyncNorThePageCache) {
  const auto [synced, left] = synced_and_left_after_a_failed_sync({});
  EXPECT_EQ(synced, Offset{2});
  EXPECT_EQ(left, Offset{2});
}

TEST(Committer, WouldLeaveAHoleWithoutItsSafeguard) {
  const auto [synced, left] =
      synced_and_left_after_a_failed_sync(Safeguards{}.without(Safeguard::fsync_retried));
  EXPECT_EQ(synced, Offset{3});
  EXPECT_EQ(left, Offset{1});
}

}  // namespace
}  // namespace reprise
