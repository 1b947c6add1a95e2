#include "net/console/search.hpp"

#include <algorithm>

#include "core/record/compression.hpp"
#include "tests/net/console/console_rig.hpp"

namespace reprise::console {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ConsoleSearch : public ConsoleRig {
 protected:
  ConsoleSearch() {
    start();
    create_topic("orders", 3);
  }

  // "0", "1" and so on, a millisecond apart. Partition 0 gets most of them.
  std::vector<std::string> write_numbers(int count, const SettingValues& config = {}) {
    std::vector<std::string> numbers;
    std::vector<client::ProducerRecord> records;
    for (int number = 0; number < count; ++number) {
      numbers.push_back(std::to_string(number));
      records.push_back({.topic = "orders",
                         .partition = std::max(0, number % 7 - 4),
                         .timestamp = {1000 + number},
                         .value = Bytes{numbers.back()}});
    }
    produce(records, config);
    return numbers;
  }

  json find(json wanted) {
    wanted["topic"] = "orders";
    const Reply reply = post("records/search", wanted);
    EXPECT_EQ(reply.status, 200) << reply.text;
    return reply.body();
  }

  std::vector<std::string> page_through(json wanted) {
    std::vector<std::string> all;
    for (pages = 1; pages < 100; ++pages) {
      const json findings = find(wanted);
      EXPECT_EQ(findings["faults"], json::array());
      for (const std::string& text : texts_in(findings)) all.push_back(text);
      if (findings["is_complete"]) break;
      wanted["from"] = findings["from"];
      wanted["to"] = findings["to"];
    }
    return all;
  }

  int pages = 0;
};

TEST_F(ConsoleSearch, PagesHoldEveryRecordOnceAndInOrder) {
  std::vector<std::string> numbers =
      write_numbers(100, {{"batch.size", "200"}, {"compression.type", "zstd"}});
  EXPECT_EQ(page_through({{"order", "oldest"}, {"limit", 13}}), numbers);
  std::ranges::reverse(numbers);
  EXPECT_EQ(page_through({{"limit", 13}}), numbers);
  EXPECT_EQ(pages, 8);
}

TEST_F(ConsoleSearch, StartsFromATimeOrAnOffset) {
  write_numbers(10);
  EXPECT_THAT(page_through({{"order", "oldest"}, {"since", 1007}}), ElementsAre("7", "8", "9"));
  EXPECT_THAT(page_through({{"partition", 0}, {"from", {{"0", "2"}}}, {"to", {{"0", 4}}}}),
              ElementsAre("3", "2"));
  EXPECT_THAT(page_through({{"partition", 0}, {"from", {{"0", "9223372036854775807"}}}}),
              IsEmpty());
}

TEST_F(ConsoleSearch, ATailGetsWhatCameSinceItsLastLook) {
  write_numbers(5);
  const json ends = find({})["ends"];
  EXPECT_THAT(texts_in(find({{"from", ends}})), IsEmpty());
  const json written =
      post("records", {{"topic", "orders"}, {"partition", 2}, {"value", "new"}}).body();
  EXPECT_EQ(written, (json{{"partition", 2}, {"offset", "0"}}));
  EXPECT_THAT(texts_in(find({{"from", ends}})), ElementsAre("new"));
}

TEST_F(ConsoleSearch, FindsPlainTextInAnyCaseAndAnyPart) {
  const Bytes needle{"\xff ÄRGER.* \xfe"};
  produce({{.topic = "orders", .partition = 0, .key = needle, .value = Bytes{"key"}},
           {.topic = "orders", .partition = 0, .value = Bytes{"ärgerlich"}},
           {.topic = "orders", .partition = 0, .value = Bytes{"Ärger.*"}},
           {.topic = "orders",
            .partition = 0,
            .value = Bytes{"header"},
            .headers = {{Bytes{"why"}, needle}}}});
  EXPECT_THAT(page_through({{"text", "ärger.*"}}), ElementsAre("header", "Ärger.*", "key"));
}

TEST_F(ConsoleSearch, BytesComeBackAsTheyWent) {
  const json headers_sent{{{"key", "empty"}, {"value", ""}}, {{"key", "null"}}};
  post("records", {{"topic", "orders"},
                   {"partition", 0},
                   {"value", {{"base64", "YcMo"}}},  // "a", and broken UTF-8.
                   {"headers", headers_sent}});
  const json record = find({})["records"][0];
  EXPECT_EQ(record["key"], nullptr);
  EXPECT_EQ(record["value"], (json{{"base64", "YcMo"}, {"size", 3}, {"is_cut", false}}));
  EXPECT_EQ(record["headers"][0]["value"]["text"], "");
  EXPECT_EQ(record["headers"][1]["value"], nullptr);

  const Reply download = get("records/value?topic=orders&partition=0&offset=0");
  EXPECT_EQ(download.text, "a\xc3(");
  EXPECT_THAT(download.head, HasSubstr("application/octet-stream"));
  EXPECT_EQ(get("records/value?topic=orders&partition=0&offset=1").status, 404);
}

TEST_F(ConsoleSearch, HugeRecordsAreCutBetweenCharacters) {
  std::string huge;
  while (huge.size() < 600'000) huge += "€";
  const client::ProducerRecord record{.topic = "orders", .partition = 0, .value = Bytes{huge}};
  produce({record, record, record, record});
  const json findings = find({});
  ASSERT_EQ(findings["records"].size(), 4);
  EXPECT_EQ(findings["records"][0]["offset"], "3");
  EXPECT_EQ(findings["records"][0]["value"]["size"], huge.size());
  EXPECT_EQ(texts_in(findings)[0], huge.substr(0, 5241));
  EXPECT_TRUE(get("records/value?topic=orders&partition=0&offset=2").text == huge);
}

TEST_F(ConsoleSearch, ALongSearchStopsAndCanGoOn) {
  produce({{.topic = "orders", .partition = 0, .value = Bytes{"the needle"}}});
  const Bytes hay{std::string(1'000'000, 'h')};
  const std::vector<client::ProducerRecord> stack(
      most_bytes_searched / hay.size() + 10, {.topic = "orders", .partition = 0, .value = hay});
  produce(stack, {{"compression.type", "lz4"}});
  EXPECT_THAT(page_through({{"text", "needle"}}), ElementsAre("the needle"));
  EXPECT_EQ(pages, 2);
}

TEST_F(ConsoleSearch, CommittedOnlyLeavesOutAbortedAndOpenTransactions) {
  with_producer({{"transactional.id", "t"}}, [](client::Producer& producer) {
    producer.init_transactions().value();
    for (const std::string fate : {"aborted", "committed", "open"}) {
      producer.begin_transaction().value();
      producer.send({.topic = "orders", .partition = 0, .value = Bytes{fate}}).value();
      producer.flush();
      if (fate == "open") break;
      const auto end =
          fate == "aborted" ? producer.abort_transaction() : producer.commit_transaction();
      EXPECT_FALSE(end.error) << fate;
    }
  });
  EXPECT_THAT(page_through({{"limit", 1}}), ElementsAre("open", "committed", "aborted"));
  EXPECT_THAT(page_through({{"limit", 1}, {"committed_only", true}}), ElementsAre("committed"));
}

TEST(ConsoleSieve, ReportsABatchThatUnpacksTooFarAndGoesPastIt) {
  const std::vector<Record> records{{.timestamp = {1}, .value = Bytes{"a"}}};
  Batch bomb = build_batch(records);
  const Bytes zeros{std::string(largest_unpacked_batch + 1, '\0')};
  bomb.set_records(compress(Compression::zstd, zeros), Compression::zstd);
  const Sieve sieve{.order = Order::oldest_first, .most_records = 5, .excerpt_bytes = 5};
  const Sifted sifted = sift(sieve, {bomb}, {{0}, {9}});
  EXPECT_THAT(sifted.faults, ElementsAre(HasSubstr("offsets 0 to 0 cannot be shown")));
  EXPECT_EQ(sifted.rest.from, Offset{1});
}

}  // namespace
}  // namespace reprise::console
