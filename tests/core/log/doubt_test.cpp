#include <gtest/gtest.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

bool starts_in_doubt(LogRig& rig) {
  bool in_doubt = false;
  rig.log_settings.caches_writes = false;
  rig.run([&](const OpenLog& open) { in_doubt = open.log.in_doubt(); });
  return in_doubt;
}

void run_cached_and_crash(LogRig& rig) {
  rig.log_settings.caches_writes = true;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.wait_until_written();
    EXPECT_EQ(open.log.held(), Offset{1});
    EXPECT_EQ(open.log.synced(), Offset{0});
  });
}

TEST(Doubt, ALogHoldsOnlyWhatIsSyncedUntilACheckpointSaysThatItCaches) {
  LogRig{}.run([](const OpenLog& open) {
    open.log.configure({.caches_writes = true});
    open.append({"a"});
    open.wait_until_written();
    EXPECT_FALSE(open.log.caching());
    EXPECT_EQ(open.log.held(), Offset{0});

    wait(open.env, open.log.progress(), [&] { return open.log.caching(); });
    open.append({"b"});
    open.wait_until_written();
    open.log.configure({});
    EXPECT_EQ(open.log.held(), Offset{2});
  });
}

TEST(Doubt, OutlivesRestartsUntilItIsSettled) {
  LogRig rig;
  run_cached_and_crash(rig);
  EXPECT_TRUE(starts_in_doubt(rig));
  rig.run([](const OpenLog& open) { open.folder.checkpoint_everything().value(); });
  EXPECT_TRUE(starts_in_doubt(rig));
  rig.run([](const OpenLog& open) {
    open.log.settle_doubt();
    sleep_for(open.env, std::chrono::seconds{2});
  });
  EXPECT_FALSE(starts_in_doubt(rig));
}

TEST(Doubt, WouldEndWithTheNextRestartWithoutItsSafeguard) {
  LogRig rig{{.safeguards = Safeguards{}.without(Safeguard::false_clean_shutdown)}};
  run_cached_and_crash(rig);
  EXPECT_TRUE(starts_in_doubt(rig));
  EXPECT_FALSE(starts_in_doubt(rig));
}

TEST(Doubt, DoesNotFollowACleanStopEvenIfAWriteComesAfterIt) {
  LogRig rig;
  rig.log_settings.caches_writes = true;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.folder.checkpoint_everything().value();
    open.append({"late"});
    open.wait_until_written();
    EXPECT_EQ(open.log.held(), Offset{1});
  });
  rig.machine.power_loss();
  EXPECT_FALSE(starts_in_doubt(rig));
}

TEST(Committed, RidesAlongWithCheckpointsAndNeverPassesTheEnd) {
  LogRig rig;
  rig.folder_settings.checkpoint_interval = std::chrono::seconds{1};
  rig.run([&](const OpenLog& open) {
    for (const char* value : {"a", "b", "c"}) open.append({value});
    open.folder.checkpoint_everything().value();
    rig.drive.counters = {};
    open.log.note_committed({7});
    sleep_for(open.env, std::chrono::minutes{1});
    EXPECT_EQ(rig.drive.counters.syncs, 0U);
    open.folder.checkpoint_everything().value();
  });
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.committed(), Offset{3});
    open.log.truncate({1}).value();
  });
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.committed(), Offset{1}); });
}

}  // namespace
}  // namespace reprise
