#include <gmock/gmock.h>

#include "core/log/retention.hpp"
#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST(Log, RollsBySize) {
  LogRig rig;
  rig.log_settings.segment_bytes = 400;
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 5; ++i) open.append({std::string(100, 'x')});
    EXPECT_THAT(open.values(), SizeIs(5));
  });
  EXPECT_THAT(rig.files_ending(".log"), ElementsAre("data/orders-0/00000000000000000000.log",
                                                    "data/orders-0/00000000000000000002.log",
                                                    "data/orders-0/00000000000000000004.log"));
}

TEST(Log, RollsByTheBrokersClockAndByTheRecordsTimestamps) {
  LogRig rig;
  rig.log_settings.segment_age = 10s;
  rig.run([](const OpenLog& open) {
    open.append({"a"}, {1000});
    open.append({"b"}, {11'000});
    EXPECT_THAT(open.log.segments(), SizeIs(1));
    open.append({"c"}, {11'001});
    EXPECT_THAT(open.log.segments(), SizeIs(2));
    sleep_for(open.env, 11s);
    open.append({"d"}, {11'001});
    EXPECT_THAT(open.log.segments(), SizeIs(3));
  });
}

TEST(Log, ReadsWholeBatchesWithinItsLimits) {
  LogRig{}.run([](const OpenLog& open) {
    const std::size_t size = open.append({"a", "b"}).header.size();
    open.append({"c", "d"});
    open.append({"e", "f"});
    open.wait_until_written();
    const auto batches_read = [&](std::int64_t from, std::int64_t limit, std::size_t most_bytes,
                                  bool regardless) {
      const FileRange range = open.log.read({from}, {limit}, most_bytes, regardless).value();
      EXPECT_EQ(range.size % size, 0U);
      return range.size / size;
    };
    EXPECT_EQ(batches_read(1, 6, 1000, false), 3U);
    EXPECT_EQ(batches_read(0, 4, 1000, false), 2U);
    EXPECT_EQ(batches_read(0, 6, 3 * size - 1, false), 2U);
    EXPECT_EQ(batches_read(0, 6, 1, false), 0U);
    EXPECT_EQ(batches_read(0, 6, 1, true), 1U);
    EXPECT_EQ(batches_read(6, 6, 1000, true), 0U);
    EXPECT_EQ(open.log.read({7}, {6}, 1000, true).code(), ErrorCode::offset_out_of_range);
  });
}

TEST(Log, CostsTheSameToUseWhenItIsTwentyTimesLonger) {
  const auto costs_after = [](int batches) {
    LogRig rig;
    rig.log_settings.index_interval = 200;
    rig.run([&](const OpenLog& open) {
      for (int i = 0; i < batches; ++i) open.append({"x"}, {i});
      open.folder.checkpoint_everything().value();
    });
    rig.run([&](const OpenLog& open) {
      rig.drive.counters = {};
      EXPECT_GT(open.log.read({batches / 3}, open.log.end(), 1, true)->size, 0U);
      EXPECT_EQ(open.log.find_time({batches / 2}, open.log.end()).value()->offset.value,
                batches / 2);
      open.append({"x"});
      open.wait_until_written();
    });
    return rig.drive.counters;
  };
  const sim::DriveCounters small = costs_after(1000);
  const sim::DriveCounters large = costs_after(20'000);
  EXPECT_LT(large.bytes_read, small.bytes_read * 3 / 2);
  EXPECT_LE(large.reads, small.reads + 20);  // Four binary searches, each five steps deeper.
}

TEST(Log, FindsItsWayDespiteADamagedIndex) {
  LogRig rig;
  rig.log_settings.index_interval = 0;
  rig.run([](const OpenLog& open) {
    for (const char* value : {"a", "b", "c", "d"}) open.append({value});
    open.folder.checkpoint_everything().value();
  });
  rig.drive.overwrite(rig.files_ending(".index").front(), 7, "\x05");
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.read_batches({1}, {4}, 1)->front().header.base_offset, Offset{1});
  });
}

TEST(Log, TrimsWithinASegmentAndDeletesThoseBelow) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a"});
    open.log.roll();
    open.append({"b", "c"});
    open.wait_until_written();
    open.log.trim({2}).value();
    EXPECT_EQ(open.log.floor(), Offset{1});
    EXPECT_GT(open.log.read({1}, {3}, 1000, true)->size, 0U);
    EXPECT_EQ(open.log.read({0}, {3}, 1000, true).code(), ErrorCode::offset_out_of_range);
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.values(), ElementsAre("c")); });
  EXPECT_THAT(rig.files_ending(".log"), ElementsAre("data/orders-0/00000000000000000001.log"));
}

TEST(Log, KeepsItsOffsetsWhenEverythingIsTrimmed) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    open.append({"a", "b"});
    open.wait_until_written();
    open.log.trim({2}).value();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) {
    EXPECT_THAT(open.values(), IsEmpty());
    EXPECT_EQ(open.log.end(), Offset{2});
  });
}

TEST(Log, NeverChangesTheBytesOfARangeThatItTruncatedAway) {
  for (const Offset cut : {Offset{0}, Offset{1}}) {
    LogRig{}.run([&](const OpenLog& open) {
      open.append({"kept"});
      open.append({"old"});
      open.wait_until_written();
      const FileRange range = open.log.read({1}, {2}, 1000, true).value();
      open.log.truncate(cut).value();
      open.append({"new"});
      open.append({"new"});
      open.wait_until_written();
      const Bytes bytes = await(open.env, range.file->read(range.position, range.size)).value();
      EXPECT_EQ(bytes.view().find("new"), std::string_view::npos);
    });
  }
}

TEST(Log, HoldsMoreSegmentsThanItMayKeepOpen) {
  LogRig rig;
  rig.drive.open_file_budget = 4;
  rig.log_settings.segment_bytes = 1;
  rig.run([&](const OpenLog& open) {
    for (int i = 0; i < 40; ++i) open.append({"x"});
    open.folder.checkpoint_everything().value();
    EXPECT_THAT(open.values(), SizeIs(40));
    EXPECT_LE(rig.drive.open_files(), 4U + 2U);  // And the journal's.
  });
}

TEST(Log, RefusesReadersBeforeTheyHoldTheDescriptorsThatWritesNeed) {
  LogRig rig;
  rig.drive.open_file_budget = 100;
  rig.log_settings.segment_bytes = 1;
  rig.run([&](const OpenLog& open) {
    for (int i = 0; i < 300; ++i) open.append({"x"});
    open.folder.checkpoint_everything().value();
    std::vector<Result<FileRange>> unsent;
    for (Offset from{0}; from < open.log.end(); from = from.next()) {
      unsent.push_back(open.log.read(from, open.log.end(), 1000, true));
    }
    EXPECT_EQ(unsent.back().code(), ErrorCode::kafka_storage_error);
    EXPECT_LE(rig.drive.open_files(), 100U + 2U);
    unsent.clear();
    EXPECT_THAT(open.values(), SizeIs(300));
  });
}

TEST(Retention, LetsGoOfWholeSegmentsByAgeOrSizeAndNeverPassesItsLimit) {
  LogRig{}.run([](const OpenLog& open) {
    std::int64_t size = 0;
    for (const std::int64_t time : {1000, 5000, 2000, 6000}) {
      open.log.roll();
      size = static_cast<std::int64_t>(open.append({"x"}, {time}).header.size());
    }
    const auto point = [&](Retention retention, Offset limit = {4}) {
      return retention_point(open.log.segments(), retention, {7000}, limit).value;
    };
    EXPECT_EQ(point({}), 0);
    EXPECT_EQ(point({.age = 3s}), 1);  // The old third waits behind the younger second.
    EXPECT_EQ(point({.age = 0s}), 4);
    EXPECT_EQ(point({.age = 0s}, {2}), 2);
    EXPECT_EQ(point({.bytes = 2 * size}), 2);
    EXPECT_EQ(point({.bytes = 2 * size + 1}), 1);
  });
}

TEST(LeaderEpochs, SayWhereEachEnds) {
  LeaderEpochs epochs;
  epochs.record({1}, {0});
  epochs.record({1}, {5});
  epochs.record({4}, {10});
  EXPECT_EQ(epochs.at({9}), LeaderEpoch{1});
  EXPECT_EQ(epochs.end_of({0}, {12}), (EpochEnd{{0}, {0}}));
  EXPECT_EQ(epochs.end_of({3}, {12}), (EpochEnd{{1}, {10}}));
  EXPECT_EQ(epochs.end_of({5}, {12}), (EpochEnd{{4}, {12}}));
  epochs.forget_before({11});
  EXPECT_EQ(epochs.end_of({1}, {12}), (EpochEnd{{1}, {11}}));
}

}  // namespace
}  // namespace reprise
