#include <gmock/gmock.h>

#include "sim/world/world.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;

class DiskTroubles : public testing::Test {
 protected:
  DiskTroubles() { drive_.write("f", "old"); }

  void with_file(const std::function<void(const Env&, File&)>& story) {
    EXPECT_TRUE(world_.run(machine_, [&](const Env& env) {
      story(env, *await(env, env.disk.open("f", Open::existing)).value());
    }));
  }

  // Leaves "old", "bad" and "new" in the cache. Only the sync of "bad" has failed.
  void fail_one_sync(const Env& env, File& file) {
    await(env, file.write(3, {bytes("bad")})).value();
    const Remedy mend = drive_.afflict({.failing = {DiskOperation::sync}});
    EXPECT_THAT(await(env, file.sync()).error().message, HasSubstr("Input/output error"));
    mend();
    await(env, file.write(6, {bytes("new")})).value();
  }

  World world_;
  Machine& machine_ = world_.machine("a");
  Drive& drive_ = machine_.drive();
};

TEST_F(DiskTroubles, TheCacheHidesAFailedSyncUntilThePowerFails) {
  with_file([&](const Env& env, File& file) {
    fail_one_sync(env, file);
    EXPECT_TRUE(await(env, file.sync()));
  });
  machine_.crash();
  EXPECT_EQ(drive_.read("f"), "oldbadnew");
  machine_.power_loss();
  EXPECT_EQ(drive_.read("f"), "old\0\0\0new"s);
}

TEST_F(DiskTroubles, DroppingTheCacheShowsAFailedSyncAndKeepsLaterWrites) {
  with_file([&](const Env& env, File& file) {
    fail_one_sync(env, file);
    EXPECT_TRUE(await(env, file.drop_cache()));
  });
  EXPECT_EQ(drive_.read("f"), "old\0\0\0new"s);
}

TEST_F(DiskTroubles, ErrorsMayStrikeOnlyNowAndThen) {
  drive_.afflict({.failing = {DiskOperation::write}, .one_in = 4});
  int failures = 0;
  with_file([&](const Env& env, File& file) {
    for (int i = 0; i < 100; ++i) failures += await(env, file.write(0, {bytes("x")})) ? 0 : 1;
    EXPECT_TRUE(await(env, file.sync()));
  });
  EXPECT_NEAR(failures, 25, 15);
}

TEST_F(DiskTroubles, AFullDiskTakesWhatFitsAndWhatIsFreed) {
  drive_.write("ballast", "12345");
  const Remedy enlarge = drive_.afflict({.free_bytes = 2});
  with_file([&](const Env& env, File& file) {
    EXPECT_THAT(await(env, file.write(2, {bytes("DER!")})).error().message, HasSubstr("No space"));
    EXPECT_EQ(drive_.read("f"), "olDER");
    EXPECT_TRUE(await(env, file.write(0, {bytes("OL")})));
    EXPECT_FALSE(await(env, env.disk.open("g", Open::or_create)));
    EXPECT_FALSE(await(env, env.disk.make_directory("d")));
    EXPECT_TRUE(await(env, env.disk.remove("ballast")));
    EXPECT_TRUE(await(env, file.write(5, {bytes("12345")})));
    enlarge();
    EXPECT_TRUE(await(env, file.write(10, {pattern(1000)})));
  });
}

TEST_F(DiskTroubles, ASlowDiskTakesItsTime) {
  const Remedy hasten = drive_.afflict({.delay = 2s});
  with_file([&](const Env& env, File& file) {
    const Duration start = world_.now();
    EXPECT_TRUE(await(env, file.sync()));
    EXPECT_GT(world_.now() - start, 1s);
    hasten();
    EXPECT_TRUE(await_until(env, file.sync(), env.clock.after(100ms)));
  });
}

TEST_F(DiskTroubles, AFlippedBitStaysFlipped) {
  with_file([](const Env& env, File& file) { await(env, file.write(3, {bytes("er")})).value(); });
  EXPECT_EQ(drive_.durable_size("f"), 3);
  drive_.flip_bit("f", 8 + 5);
  EXPECT_EQ(drive_.read("f"), "oLder");
  drive_.write_back("f");
  machine_.power_loss();
  EXPECT_EQ(drive_.read("f"), "oLder");
}

TEST_F(DiskTroubles, NothingComesBackAfterAWipe) {
  drive_.wipe();
  machine_.power_loss();
  EXPECT_TRUE(drive_.list(".").empty());
}

}  // namespace
}  // namespace reprise::sim
