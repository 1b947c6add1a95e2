// Topics, records and groups, on one broker.
#include "tests/real/commands/shell.hpp"

namespace reprise::cli {
namespace {

using testing::HasSubstr;

class OneBroker : public Shell {
 protected:
  OneBroker() { start_node(1); }
};

TEST_F(OneBroker, ATopicsLife) {
  EXPECT_EQ(out("ask topic create orders -p 2 -c retention.ms=9000000 -c segment.ms=8000000"),
            "created topic orders: 2 partitions of 1 replica\n");
  expect_refusal(1, "ask topic create orders", "exists");
  expect_refusal(2, "ask topic create other -c retention.mss=1", "retention.mss");
  out("ask topic create orders --if-not-exists; seq 10 | ask produce orders --partition 1");

  out("ask topic alter orders -p 3 -c cleanup.policy=delete --unset segment.ms");
  expect_refusal(1, "ask topic alter orders -p 1", "cannot lose any");
  const std::string described = out("ask topic describe orders --json");
  EXPECT_THAT(described, HasSubstr(R"("replicas":[1],"isr":[1],"start":0,"end":10})"));
  EXPECT_THAT(described, HasSubstr(R"("retention.ms","value":"9000000","source":"topic")"));
  EXPECT_THAT(described, testing::Not(HasSubstr("segment.ms")));

  expect_refusal(1, "ask topic trim orders --before 4", "ends at offset 0");
  EXPECT_EQ(out("ask topic trim orders:1 --before latest --dry-run | pick 3,4"), "0 10\n");
  out("ask topic trim orders:1 --before 4");
  EXPECT_EQ(out("ask topic list | pick 1-4"), "orders 3 1 6\n");

  expect_refusal(1, "ask topic delete orders typo", "there is no topic \"typo\"");
  EXPECT_EQ(out("ask topic delete orders typo --if-exists"), "deleted 1 topic\n");
  EXPECT_EQ(out("ask topic list --json"), "[]\n");
}

TEST_F(OneBroker, RecordsComeBackAsTheyWereSent) {
  out(R"(printf 'a:1\nb:\xff\x1b\nc:' | ask produce orders --key-separator : -H h=x -H h=y)");
  const std::string all =
      "orders-0@0\ta\th=x,h=y\t1\norders-0@1\tb\th=x,h=y\t\xff\x1b\n"
      "orders-0@2\tc\th=x,h=y\t\n";
  EXPECT_EQ(out("ask consume orders -e --offsets --keys --headers"), all);

  out("ask consume orders -e --json | tee json | ask produce copy --from-json");
  EXPECT_EQ(out("ask consume copy -e --json | sed s/copy/orders/"), out("cat json"));
  EXPECT_THAT(out("cat json"), HasSubstr(R"("key":"b","value_base64":"/xs=")"));
}

TEST_F(OneBroker, ATerminalGetsNoControlCharacters) {
  out(R"(printf '\x1b[2J\n' | ask produce orders)");
  EXPECT_EQ(out("script -qec \"reprise consume orders -e -b $SERVERS\" /dev/null"), "\\x1b[2J\r\n");
}

TEST_F(OneBroker, ConsumingFromAnOffsetOrATime) {
  out(R"(for hour in 3 2 1; do
           echo "{\"value\": \"$hour\", \"timestamp\": $((($(date +%s) - hour * 3600) * 1000))}"
         done | ask produce orders --from-json)");
  EXPECT_EQ(out("ask consume orders:0 --from 1 -n 1"), "2\n");
  EXPECT_EQ(out("ask consume orders --from 90m -e"), "1\n");
  EXPECT_EQ(out("ask consume orders --from latest -e"), "");
  expect_refusal(1, "ask consume missing", "there is no topic");
  expect_refusal(1, "ask consume orders:1", "has no partition 1");
}

TEST_F(OneBroker, ABadLineStopsTheProducerAndIsNamed) {
  expect_refusal(2, R"(printf 'a:1\nb\nc:3\n' | ask produce orders --key-separator :)",
                 "line 2: it lacks the separator \":\"; 1 record written");
  expect_refusal(2, R"(echo '{"price": 3}' | ask produce orders --from-json)",
                 "no field \"price\"");
  expect_refusal(1, "ask produce orders < /dev/zero", "line 1: it is far longer");
  expect_refusal(1, "ask produce orders --partition 1", "has only 1 partition");
  expect_refusal(2, R"(printf 'd:4\ne\n' | ask produce orders --key-separator : \
                         --set transactional.id=t)",
                 "the transaction is not committed");
  EXPECT_EQ(out("ask consume orders -e --set isolation.level=read_committed"), "1\n");
}

TEST_F(OneBroker, AFileForOtherClientsWillDo) {
  const process::Outcome listed = process::run(script(R"(
      printf 'bootstrap.servers=%s\nacks=1\nvalue.serializer=hunter2\n' "$SERVERS" > team
      reprise topic list --json --command-config team)"));
  EXPECT_EQ(listed.out, "[]\n");
  EXPECT_THAT(listed.err, HasSubstr("team:2: \"acks\" is ignored"));
  EXPECT_THAT(listed.err, HasSubstr("team:3: \"value.serializer\" is ignored"));
  EXPECT_THAT(listed.err, testing::Not(HasSubstr("hunter2")));
}

TEST_F(OneBroker, AGroupCommitsWhatWasPrintedAndCanBeReset) {
  const std::string lag = "ask group lag billing | pick 2-6";
  EXPECT_EQ(out("seq 10 | ask produce orders >&2; ask consume orders -g billing -n 3"),
            "1\n2\n3\n");
  EXPECT_EQ(out(lag), "orders 0 3 10 7\n");
  EXPECT_EQ(out("ask group reset billing --to latest --dry-run | pick 3,4"), "3 10\n");
  EXPECT_EQ(out("ask group reset billing --shift -1 | pick 3,4"), "3 2\n");
  EXPECT_EQ(out("ask group reset billing --shift -100 | pick 4"), "0\n");
  EXPECT_EQ(out("ask group reset billing --to 2999-01-01 | pick 4"), "10\n");
  EXPECT_EQ(out("ask group reset billing --to 8 >&2; ask consume orders -g billing -e"), "9\n10\n");

  expect_refusal(1, "ask group reset typo --to earliest", "there is no group \"typo\"");
  out("ask group reset audit --topic orders --to 1h");
  EXPECT_EQ(out("ask group list | pick 1,2,5"), "audit Empty 10\nbilling Empty 0\n");
  EXPECT_EQ(out("ask group delete audit >&2; ask group lag | pick 1"), "billing\n");
}

TEST_F(OneBroker, AnActiveGroupIsNeitherResetNorDeleted) {
  out("echo 1 | ask produce orders");
  for (const std::string protocol : {"classic", "consumer"}) {
    process::Child member{script(fmt::format(
        "exec reprise consume orders -b $SERVERS -g {0} --set group.protocol={0}", protocol))};
    EXPECT_EQ(member.wait_for_first_line(), "1");
    const std::string described = out("ask group describe --json " + protocol);
    EXPECT_THAT(described, HasSubstr(R"("type":")" + protocol));
    EXPECT_THAT(described, HasSubstr(R"("partitions":1})"));
    expect_refusal(1, "ask group reset --to earliest " + protocol, "has members");
    expect_refusal(1, "ask group delete " + protocol, "has members");
    EXPECT_EQ(member.stop_with(SIGINT).status, 0);
    EXPECT_EQ(out("ask group reset --to earliest " + protocol + " | pick 3,4"), "1 0\n");
  }
}

}  // namespace
}  // namespace reprise::cli
