#include <gmock/gmock.h>

#include "sim/check/delivery_checkers.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

class DeliveryChecks : public testing::Test {
 protected:
  // A record for each letter, which is its key, a second apart.
  void write(const std::string& topic, std::string_view keys, Time first, int partition = 0) {
    for (std::int64_t offset = 0; const char key : keys) {
      history.contents[topic].push_back(
          {.partition = partition, .offset = {offset}, .at = first + offset * 1s, .key = {{key}}});
      ++offset;
    }
  }

  void pass(std::string_view input, std::string_view output) {
    history.contents = {{"in", {}}, {"out", {}}};
    write("in", input, 1s);
    write("out", output, 1500ms);
  }

  // "duplicate 2: the detail"
  std::vector<std::string> judged(Guarantee kind, const std::string& by = "key") {
    Findings findings;
    flaw = check_delivery({kind, "in", "out", by}, history, findings);
    std::vector<std::string> lines;
    for (const Anomaly& anomaly : findings.anomalies()) {
      lines.push_back(
          fmt::format("{} {}: {}", name_of(anomaly.kind), anomaly.count, anomaly.detail));
    }
    return lines;
  }

  History history;
  std::optional<std::string> flaw;
};

TEST_F(DeliveryChecks, AFaithfulCopyPassesAll) {
  pass("abc", "abc");
  for (std::size_t kind = 0; kind < guarantee_names.size(); ++kind) {
    EXPECT_THAT(judged(static_cast<Guarantee>(kind)), IsEmpty());
    EXPECT_EQ(flaw, std::nullopt);
  }
}

TEST_F(DeliveryChecks, ALossFailsOnlyThoseThatForbidIt) {
  pass("abcd", "ad");
  const auto loss =
      ElementsAre(R"(unprocessed 2: with no fault at work, out lacks the keys "b", "c" of in)");
  EXPECT_THAT(judged(Guarantee::at_least_once), loss);
  EXPECT_THAT(judged(Guarantee::exactly_once), loss);
  EXPECT_THAT(judged(Guarantee::at_most_once), IsEmpty());
  EXPECT_THAT(judged(Guarantee::ordered), IsEmpty());
}

TEST_F(DeliveryChecks, ARepeatFailsOnlyThoseThatForbidIt) {
  pass("abc", "ababc");
  const auto repeat = ElementsAre(HasSubstr(R"(out repeats the keys "a", "b" of in)"));
  EXPECT_THAT(judged(Guarantee::at_most_once), repeat);
  EXPECT_THAT(judged(Guarantee::exactly_once), repeat);
  EXPECT_THAT(judged(Guarantee::at_least_once), IsEmpty());
  EXPECT_THAT(judged(Guarantee::ordered), IsEmpty());
}

TEST_F(DeliveryChecks, OrderIsBetweenTwoPartitions) {
  pass("abc", "acb");
  EXPECT_THAT(judged(Guarantee::ordered), ElementsAre(HasSubstr(R"(has the key "c" of in too)")));
  EXPECT_THAT(judged(Guarantee::exactly_once), IsEmpty());

  pass("ab", "cab");
  write("in", "c", 3s, 1);
  EXPECT_THAT(judged(Guarantee::ordered), IsEmpty());
}

TEST_F(DeliveryChecks, DifferentRecordsWithOneMarkCannotBeChecked) {
  pass("aa", "aa");
  history.contents["in"][1].value = "another";
  judged(Guarantee::exactly_once);
  EXPECT_THAT(flaw, Optional(HasSubstr(R"(different records of in have the key "a")")));
}

TEST_F(DeliveryChecks, CopiesOfOneInputNeedAnOutputEach) {
  pass("aab", "aab");
  EXPECT_THAT(judged(Guarantee::exactly_once), IsEmpty());
  pass("aab", "ab");
  EXPECT_THAT(judged(Guarantee::exactly_once), ElementsAre(HasSubstr("unprocessed 1")));
  pass("aab", "aaab");
  EXPECT_THAT(judged(Guarantee::exactly_once), ElementsAre(HasSubstr("duplicate 1")));
}

TEST_F(DeliveryChecks, TheFaultThatStoppedTheAppMeanwhileIsBlamed) {
  pass("abc", "ac");
  history.strikes = {{0, "crash", {"app"}, 100ms, 200ms},
                     {1, "isolate", {"broker 1"}, 1s, 9s},
                     {2, "crash", {"app"}, 2200ms, 2300ms},
                     {3, "crash", {"app"}, 8s, 9s}};
  EXPECT_THAT(judged(Guarantee::at_least_once),
              ElementsAre(HasSubstr("after the fault at 2.200s (crash: app)")));
}

TEST_F(DeliveryChecks, FollowsAValueOrAHeader) {
  pass("ab", "xy");
  for (auto& [topic, records] : history.contents) {
    records[0].value = "same";
    records[1].value = topic;
    for (StoredRecord& record : records) {
      record.headers = {{"id", fmt::to_string(record.offset.value)}};
    }
  }
  EXPECT_THAT(judged(Guarantee::exactly_once, "value"), ElementsAre(HasSubstr(R"(value "in")")));
  EXPECT_THAT(judged(Guarantee::exactly_once, "header:id"), IsEmpty());
  EXPECT_EQ(flaw, std::nullopt);
}

TEST_F(DeliveryChecks, NothingToCompareIsNoPass) {
  const auto flaw_in = [&](std::string_view input, std::string_view output, const char* by) {
    pass(input, output);
    judged(Guarantee::at_most_once, by);
    return flaw;
  };
  EXPECT_THAT(flaw_in("", "a", "key"), Optional(HasSubstr("in is empty")));
  EXPECT_THAT(flaw_in("a", "", "key"), Optional(HasSubstr("out is empty")));
  EXPECT_THAT(flaw_in("a", "b", "key"), Optional(HasSubstr("no record of out has the key")));
  EXPECT_THAT(flaw_in("a", "a", "header:id"), Optional(HasSubstr(R"(has no "id" header)")));
}

}  // namespace
}  // namespace reprise::sim
