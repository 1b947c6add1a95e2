#include <numeric>

#include <gmock/gmock.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// "a" and "b" in one segment, "c" and "d" in the next. Each has an epoch of its own.
void append_two_segments(const OpenLog& open) {
  open.append({"a"}, {1000}, {{5}, {0}, 0}, {1});
  open.append({"b"}, {1000}, {{5}, {0}, 1}, {2});
  open.log.roll();
  open.append({"c"}, {1000}, {{6}, {0}, 0}, {3});
  open.append({"d"}, {1000}, {{6}, {0}, 1}, {4});
  open.wait_until_synced();
}

bool is_a_retry(const Log& log, ProducerSequence sequence) {
  return log.producers().check(batch_of({"x"}, {}, sequence).header).value().has_value();
}

TEST(Cutting, GoesDownToTheFloorAndKeepsTheEpochBeforeIt) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    append_two_segments(open);
    open.log.trim({3}).value();
    EXPECT_EQ(open.log.truncate({1}).code(), ErrorCode::offset_out_of_range);
    open.log.truncate({2}).value();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.start(), Offset{2});
    EXPECT_EQ(open.log.epochs().latest().epoch, LeaderEpoch{2});
  });
}

TEST(Cutting, OvertakesATrimThatIsUnderWay) {
  for (const Duration head_start : {0us, 200us, 2000us}) {
    LogRig{}.run([&](const OpenLog& open) {
      append_two_segments(open);
      Scope trimmer{open.env};
      trimmer.spawn([&] { EXPECT_FALSE(open.log.trim({3})); });
      yield(open.env);
      sleep_for(open.env, head_start);
      open.log.truncate({1}).value();
      trimmer.join();
      sleep_for(open.env, 2s);
      EXPECT_EQ(open.log.start(), Offset{1});
      EXPECT_EQ(open.log.end(), Offset{1});
    });
  }
}

TEST(Cutting, ForgetsTheProducersBatchesThatItCutUnlessItsSafeguardIsOff) {
  for (const bool guarded : {true, false}) {
    const Safeguards off = Safeguards{}.without(Safeguard::snapshot_outlives_truncation);
    LogRig{{.safeguards = guarded ? Safeguards{} : off}}.run([&](const OpenLog& open) {
      append_two_segments(open);
      open.log.truncate({3}).value();
      EXPECT_TRUE(is_a_retry(open.log, {{6}, {0}, 0}));
      EXPECT_NE(is_a_retry(open.log, {{6}, {0}, 1}), guarded);
    });
  }
}

TEST(Cutting, IsFinishedEvenIfItsCallerIsCancelled) {
  LogRig{}.run([](const OpenLog& open) {
    append_two_segments(open);
    Scope caller{open.env};
    caller.spawn([&] { open.log.truncate({1}).value(); });
    yield(open.env);
    caller.stop();
    EXPECT_TRUE(open.log.cutting());
    wait(open.env, open.log.progress(), [&] { return !open.log.cutting(); });
    EXPECT_THAT(open.values(), ElementsAre("a"));
  });
}

TEST(Cutting, ReadsNothingBelowTheCheckpoint) {
  LogRig rig;
  rig.run([&](const OpenLog& open) {
    open.append({std::string(1'000'000, 'x')});
    open.folder.checkpoint_everything().value();
    open.append({"kept"});
    open.append({"cut"});
    rig.drive.counters = {};
    open.log.truncate({2}).value();
    EXPECT_LT(rig.drive.counters.bytes_read, 1000U);
  });
}

// Counts from now on.
void count_checkpoints(LogRig& rig, int& count) {
  rig.drive.fails = [&count](sim::DiskOperation operation, std::string_view) {
    if (operation == sim::DiskOperation::rename) ++count;
    return false;
  };
}

TEST(Cutting, SharesCheckpointsAmongLogs) {
  LogRig rig;
  int checkpoints = 0;
  rig.run([&](const OpenLog& open) {
    std::vector<std::int32_t> partitions(50);
    std::iota(partitions.begin(), partitions.end(), 0);
    open.folder.create(logs_of_orders(partitions)).value();
    count_checkpoints(rig, checkpoints);
    Scope followers{open.env};
    for (const auto& [index, log] : open.folder.topics().at(orders_id)) {
      const OpenLog each{open.env, open.folder, *log};
      each.append({"a"});
      each.append({"b"});
      followers.spawn([each] { each.log.truncate({1}).value(); });
    }
    followers.join();
  });
  EXPECT_LE(checkpoints, 4);
}

TEST(Trimming, TakesOneCheckpointASecondHoweverOftenItIsAskedFor) {
  LogRig rig;
  int checkpoints = 0;
  rig.run([&](const OpenLog& open) {
    count_checkpoints(rig, checkpoints);
    for (int i = 0; i < 300; ++i) {
      open.log.request_trim(open.append({"x"}).header.base_offset);
      sleep_for(open.env, 10ms);
    }
    wait(open.env, open.log.progress(), [&] { return open.log.start() >= Offset{250}; });
  });
  EXPECT_LE(checkpoints, 4);
}

TEST(Restarting, CarriesAnotherLogsOriginForwardsOrBackwards) {
  LogOrigin origin;
  LogRig{}.run([&](const OpenLog& leader) {
    append_two_segments(leader);
    leader.log.trim({3}).value();
    origin = leader.log.origin().value();
  });
  for (const int records : {1, 5}) {
    LogRig rig;
    rig.run([&](const OpenLog& open) {
      for (int i = 0; i < records; ++i) {
        open.append({"old"}, {}, {}, {7});
        open.log.roll();
      }
      open.log.restart_at(origin).value();
      open.append({"c"}, {}, {}, {3});
      open.wait_until_synced();
    });
    rig.machine.power_loss();
    rig.run([&](const OpenLog& open) {
      EXPECT_THAT(open.values(), ElementsAre("c"));
      EXPECT_TRUE(is_a_retry(open.log, {{5}, {0}, 1}));
      const LogOrigin own = open.log.origin().value();
      EXPECT_EQ(own.offset, Offset{2});
      EXPECT_EQ(own.epoch_before, LeaderEpoch{2});
      EXPECT_THAT(own.producers.producers, testing::SizeIs(1));
    });
  }
}

TEST(Restarting, NeverMixesTheOldLogWithTheNewWhereverThePowerIsLost) {
  bool finished = false;
  for (std::uint64_t step = 1; !finished; ++step) {
    SCOPED_TRACE(step);
    LogRig rig{{.seed = step, .rare_turns = false}};
    rig.run([&](const OpenLog& open) {
      append_two_segments(open);
      rig.drive.fails = [&rig, left = step](sim::DiskOperation, std::string_view) mutable {
        if (--left == 0) rig.world.after({}, [&rig] { rig.machine.power_loss(); });
        return false;
      };
      open.log.restart_at({.offset = {2}, .epoch_before = {9}}).value();
      finished = true;
    });
    rig.drive.fails = nullptr;
    rig.world.run_for(1s);
    rig.run([&](const OpenLog& open) {
      const bool is_new = open.log.floor() == Offset{2};
      EXPECT_TRUE(is_new || !finished);
      EXPECT_THAT(open.values(), testing::SizeIs(is_new ? 0 : 4));
      EXPECT_EQ(open.log.epochs().at({1}), LeaderEpoch{is_new ? 9 : 2});
    });
  }
}

TEST(Restarting, RefusesAnOriginThatNoLogHasAndMendsADamagedLog) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    append_two_segments(open);
    EXPECT_EQ(open.log.restart_at({.offset = {-1}}).code(), ErrorCode::invalid_request);
    open.folder.checkpoint_everything().value();
  });
  rig.drive.remove(rig.files_ending(".log").front());
  rig.run([](const OpenLog& open) {
    ASSERT_TRUE(open.log.damage());
    open.log.restart_at({.offset = {2}}).value();
    open.append({"new"});
    EXPECT_THAT(open.values(), ElementsAre("new"));
  });
}

}  // namespace
}  // namespace reprise
