#include <gmock/gmock.h>

#include "core/record/marker.hpp"
#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

// Producer 1 aborts offsets 0 and 3 at 5, in the second segment. Producer 2 commits offset 1 at 4.
void append_two_transactions(const OpenLog& open) {
  open.transact(1, "aborted");
  open.transact(2, "committed");
  open.append({"plain"});
  open.log.roll();
  open.transact(1, "aborted");
  open.end_transaction(2, true);
  open.end_transaction(1, false);
  open.wait_until_synced();
}

void expect_only_the_committed(const OpenLog& open) {
  EXPECT_THAT(open.committed_values(1), ElementsAre("committed", "plain"));
  EXPECT_THAT(open.committed_values(1000), ElementsAre("committed", "plain"));
  EXPECT_EQ(open.log.last_stable(), open.log.end());
}

TEST(LogTransactions, HoldTheLastStableOffsetUntilTheirMarkersAreCommitted) {
  for (const bool guarded : {true, false}) {
    sim::WorldOptions options{.rare_turns = false};
    if (!guarded) options.safeguards = options.safeguards.without(Safeguard::read_past_lso);
    LogRig{options}.run([&](const OpenLog& open) {
      open.append({"plain"});
      open.transact(1, "a");
      open.log.note_committed({2});
      EXPECT_EQ(open.log.last_stable(), Offset{1});
      open.end_transaction(1, true);
      EXPECT_EQ(open.log.last_stable(), Offset{guarded ? 1 : 2});
      open.log.note_committed({3});
      EXPECT_EQ(open.log.last_stable(), Offset{3});
    });
  }
}

TEST(LogTransactions, AreAsUnstableAndAsAbortedAfterARestart) {
  for (const bool checkpoints : {true, false}) {
    LogRig rig;
    rig.run([&](const OpenLog& open) {
      append_two_transactions(open);
      open.log.note_committed({5});
      if (checkpoints) open.folder.checkpoint_everything().value();
    });
    rig.machine.power_loss();
    rig.run([](const OpenLog& open) {
      open.log.note_committed({5});
      EXPECT_EQ(open.log.last_stable(), Offset{0});
      expect_only_the_committed(open);
    });
  }
}

TEST(LogTransactions, AreListedOnlyWhereTheyOverlap) {
  LogRig{}.run([](const OpenLog& open) {
    open.append({"before"});
    open.transact(1, "a");
    open.end_transaction(1, false);
    open.append({"after"});
    const AbortedTransaction aborted{{1}, {1}, {2}};
    EXPECT_THAT(open.log.aborted_between({0}, {1}).value(), IsEmpty());
    EXPECT_THAT(open.log.aborted_between({0}, {2}).value(), ElementsAre(aborted));
    EXPECT_THAT(open.log.aborted_between({2}, {3}).value(), ElementsAre(aborted));
    EXPECT_THAT(open.log.aborted_between({3}, {4}).value(), IsEmpty());
  });
}

TEST(LogTransactions, AreFoundAmongThousandsByReadingAFew) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    for (int i = 0; i < 3000; ++i) {
      open.transact(1, "a");
      open.end_transaction(1, false);
    }
    open.folder.checkpoint_everything().value();
  });
  rig.run([&](const OpenLog& open) {
    rig.drive.counters = {};
    EXPECT_THAT(open.log.aborted_between({3001}, {3005}).value(), SizeIs(3));
    EXPECT_LT(rig.drive.counters.bytes_read, 15'000U);
    EXPECT_THAT(open.log.aborted_between({0}, {6000}).value(), SizeIs(3000));
  });
}

TEST(LogTransactions, OpenAgainWhenTheirMarkersAreCut) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    append_two_transactions(open);
    open.folder.checkpoint_everything().value();
    open.log.truncate({5}).value();
    EXPECT_THAT(open.committed_values(), IsEmpty());
    open.end_transaction(1, true);
    open.wait_until_synced();
  });
  rig.machine.power_loss();
  rig.run([](const OpenLog& open) { EXPECT_THAT(open.committed_values(), SizeIs(4)); });
}

TEST(LogTransactions, StayAbortedInACopyThatStartsInTheirMiddle) {
  LogRig{}.run([](const OpenLog& leader) {
    append_two_transactions(leader);
    leader.log.trim({3}).value();
    const OpenLog follower = leader.partition(1);
    follower.log.restart_at(leader.log.origin().value()).value();
    follower.copy_from(leader.log);
    for (const OpenLog& open : {leader, follower}) {
      EXPECT_THAT(open.committed_values(), IsEmpty());
      EXPECT_EQ(open.log.last_stable(), Offset{6});
    }
  });
}

TEST(LogTransactions, HaveTheirNotesRebuiltIfTheyAreMissing) {
  for (const std::string file : {"data/checkpoint", "data/orders-0/00000000000000000003.aborted"}) {
    LogRig rig;
    rig.run([&](const OpenLog& open) {
      append_two_transactions(open);
      open.folder.checkpoint_everything().value();
      await(open.env, open.env.disk.remove(file)).value();
    });
    rig.run(expect_only_the_committed);
    rig.run(expect_only_the_committed);
  }
}

TEST(LogTransactions, AreNeverServedByARottenNote) {
  LogRig rig;
  rig.run([](const OpenLog& open) {
    append_two_transactions(open);
    open.folder.checkpoint_everything().value();
  });
  rig.drive.flip_bit(rig.files_ending(".aborted").front(), 20 * 8);
  rig.run([](const OpenLog& open) {
    EXPECT_EQ(open.log.read_stable({0}, {6}, 1000, true).code(), ErrorCode::kafka_storage_error);
    EXPECT_TRUE(open.log.damage());
  });
  rig.run([](const OpenLog& open) {
    open.log.scrub([](const Batch&) {}).value();
    open.log.salvage().value();
    EXPECT_EQ(open.log.end(), Offset{3});
  });
}

TEST(LogTransactions, HaveTheirMarkersSyncedInALogThatCaches) {
  LogRig rig;
  rig.log_settings.caches_writes = true;
  rig.run([](const OpenLog& open) {
    open.transact(1, "a");
    open.wait_until_written();
    EXPECT_EQ(open.log.held(), Offset{1});
    open.end_transaction(1, true);
    open.wait_until_written();
    EXPECT_EQ(open.log.held(), Offset{1});
    wait(open.env, open.log.progress(), [&] { return open.log.held() == Offset{2}; });
    EXPECT_EQ(open.log.synced(), Offset{2});

    open.append({"b"});
    open.wait_until_written();
    EXPECT_EQ(open.log.held(), Offset{3});
    sleep_for(open.env, 1s);
    EXPECT_EQ(open.log.synced(), Offset{2});
  });
}

TEST(LogTransactions, AreKnownToBeSyncedAfterACheckpointThatWasForAnotherLog) {
  LogRig rig;
  rig.log_settings.caches_writes = true;
  rig.run([](const OpenLog& open) {
    open.transact(1, "a");
    open.end_transaction(1, true);
    wait(open.env, open.log.progress(), [&] { return open.log.synced() == Offset{2}; });
    sleep_for(open.env, 1s);
    open.partition(1);
  });
  rig.drive.overwrite(rig.files_ending(".log").front(), 65, "?");
  rig.run([](const OpenLog& open) { EXPECT_EQ(open.log.end(), Offset{2}); });
}

TEST(LogTransactions, KeepTheirProducersFromExpiring) {
  LogRig{}.run([](const OpenLog& open) {
    open.transact(1, "a");
    open.log.expire_producers(0ms);
    ASSERT_NE(open.log.producers().find({1}), nullptr);
    open.end_transaction(1, true);
    open.log.expire_producers(0ms);
    EXPECT_EQ(open.log.producers().find({1}), nullptr);
  });
}

TEST(LogTransactions, MayEndInANewEpochThatStartsAtSequenceZero) {
  LogRig{}.run([](const OpenLog& open) {
    const auto check = [&](ProducerSequence sequence) {
      return open.log.producers().check(batch_of({"x"}, {}, sequence).header).code();
    };
    open.append({"a"}, {}, {{1}, {0}, 0});
    open.transact(1, "with no sequence");
    open.end_transaction(1, true);
    EXPECT_EQ(check({{1}, {0}, 1}), ErrorCode::none);

    open.append_batch(build_marker({{1}, {1}, false, {7}}, {}));
    EXPECT_EQ(open.log.producers().find({1})->coordinator_epoch, LeaderEpoch{7});
    EXPECT_EQ(check({{1}, {0}, 1}), ErrorCode::invalid_producer_epoch);
    EXPECT_EQ(check({{1}, {0}, -1}), ErrorCode::invalid_producer_epoch);
    EXPECT_EQ(check({{1}, {1}, 1}), ErrorCode::out_of_order_sequence_number);
    EXPECT_EQ(check({{1}, {1}, 0}), ErrorCode::none);
  });
}

}  // namespace
}  // namespace reprise
