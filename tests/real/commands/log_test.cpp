#include "tests/real/commands/shell.hpp"

namespace reprise::cli {
namespace {

using testing::HasSubstr;

class DataFolder : public Shell {
 protected:
  DataFolder() {
    start_node(
        1, "--set log.cleaner.backoff.ms=50 --set log.flush.offset.checkpoint.interval.ms=600000");
    out("seq 0 4 | ask produce orders -k a; seq 5 9 | ask produce orders --set transactional.id=t");
    await("ask consume orders -e --set isolation.level=read_committed | grep 9");
  }

  // On a copy, of which $log is the only segment of orders-0.
  static std::string verify_after(const std::string& harm) {
    return R"(rm -rf copy; cp -r data1 copy; log=$(echo copy/orders-0/*.log)
              poke() { printf '\x7f' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
              )" +
           harm + "\nreprise log verify copy >&2";
  }
};

TEST_F(DataFolder, IsDumpedAndVerifiedWithNothingChanged) {
  expect_refusal(1, "reprise log verify data1", "stop its broker first");
  stop_node(1);
  const std::string fingerprint = "find data1 -printf '%p %s %T@\\n' | sort";
  const std::string before = out(fingerprint);
  EXPECT_THAT(out("reprise log verify data1 --json"),
              HasSubstr(R"({"log":"orders-0","records":10,"end":11,"state":"sound"})"));
  EXPECT_EQ(out("reprise log dump data1/orders-0 --from 4 -n 2"),
            "orders-0@4\ta\t\t4\norders-0@5\t\t\t5\n");
  EXPECT_THAT(out("reprise log dump data1/orders-0/*.log --batches --from 10"),
              HasSubstr("marker=commit"));
  EXPECT_EQ(out(fingerprint), before);
}

TEST_F(DataFolder, EveryKindOfDamageIsFound) {
  stop_node(1);
  expect_refusal(1, verify_after("poke $log 70"), "has a bad batch at byte 0");
  expect_refusal(1, "reprise log dump copy/orders-0", "has a bad batch at byte 0");
  expect_refusal(1, verify_after("poke $log 7"), "has offset 127 where 0 is due");
  expect_refusal(1, verify_after("poke $log 15"), "has the wrong leader epoch");
  expect_refusal(1, verify_after("truncate -s 0 $log"), "bytes that were synced");
  expect_refusal(1, verify_after("rm $log"), "No such file");
  expect_refusal(1, verify_after("rm -r copy/orders-0"), "copy/orders-0 is missing");
  expect_refusal(1, verify_after("poke copy/orders-0/partition.meta 5"),
                 "partition.meta is damaged");
  expect_refusal(1, verify_after("poke copy/checkpoint 5"), "checkpoint is damaged");
  expect_refusal(0, verify_after("echo rubbish >> $log"), "torn-tail");
}

TEST_F(DataFolder, WhatTheJournalHoldsIsNotLost) {
  out("echo 10 | ask produce orders");
  stop_node(1, SIGKILL);
  expect_refusal(0, verify_after(":"), "sound");
  expect_refusal(0, verify_after("truncate -s -10 $log"), "torn-tail");
}

TEST_F(DataFolder, GapsOfCompactionAreNoDamage) {
  out("ask topic create prices -c cleanup.policy=compact -c segment.ms=1 "
      "-c min.cleanable.dirty.ratio=0");
  await("echo 1 | ask produce prices -k a --set acks=1 && compgen -G 'data1/prices-0/*.gaps'");
  stop_node(1);
  out("reprise log verify data1");
  expect_refusal(1, verify_after("truncate -s 0 copy/prices-0/*.gaps"), ".gaps ends early");
}

}  // namespace
}  // namespace reprise::cli
