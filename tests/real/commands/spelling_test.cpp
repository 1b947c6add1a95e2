#include "real/commands/spelling.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "real/commands/record_text.hpp"

namespace reprise::cli {
namespace {

TEST(Spelling, TimesInEveryForm) {
  const Timestamp then{1'738'315'800'000};
  const Timestamp now{then.value + 7'200'000};
  for (const char* text : {"2025-01-31T09:30:00Z", "2025-01-31 09:30", "2025-01-31T10:30:00+01:00",
                           "2025-01-31T04:00-0530", "@1738315800000", "2h", "120m"}) {
    EXPECT_EQ(parse_time(text, now).value(), then) << text;
  }
  EXPECT_EQ(parse_time("2025-01-31T09:30:00.25Z", now)->value, then.value + 250);
  EXPECT_EQ(parse_time("1970-01-02", now)->value, 86'400'000);
  for (const char* text : {"", "2025-02-30", "2025-01-31T24:00", "1969-12-31", "@-2", "2w", "-5",
                           "99999999999d", "2025-01-31T09:30 or so"}) {
    EXPECT_EQ(parse_log_position(text, now).code(), ErrorCode::invalid_config) << text;
  }
}

TEST(Spelling, TopicsAndAddresses) {
  EXPECT_THAT(parse_topics({"orders:0,12"})->front().partitions, testing::ElementsAre(0, 12));
  for (const char* text : {"", "orders:", "orders:-1", "orders:9999999999", ":1"}) {
    EXPECT_FALSE(parse_topics({text})) << text;
  }
  EXPECT_EQ(parse_host_and_port("[::1]:9093").value(), (Address{"::1", 9093}));
  EXPECT_FALSE(parse_host_and_port("node:65536"));
}

std::optional<Bytes> any_bytes() {
  if (*rc::gen::inRange(0, 4) == 0) return std::nullopt;
  return Bytes{*rc::gen::arbitrary<std::string>()};
}

Record any_record() {
  Record record{Offset{7}, Timestamp{*rc::gen::nonNegative<std::int64_t>()}};
  record.key = any_bytes();
  record.value = any_bytes();
  record.headers.resize(*rc::gen::inRange(0U, 3U), {Bytes{*rc::gen::arbitrary<std::string>()}});
  for (RecordHeader& header : record.headers) header.value = any_bytes();
  return record;
}

RC_GTEST_PROP(RecordText, JsonLosesNothing, (bool is_for_terminal)) {
  const Record record = any_record();
  const RecordFormat format{.is_json = true, .is_for_terminal = is_for_terminal};
  const client::ProducerRecord read = parse_json_record(format_record(format, {}, record)).value();
  RC_ASSERT((Record{record.offset, read.timestamp, read.key, read.value, read.headers} == record));
}

TEST(RecordText, NoPartOfARecordDrivesATerminal) {
  const Bytes hostile{"\x1b[2J\xc2\x9b\x7f\r\n"};
  const Record record{Offset{7}, Timestamp{1}, hostile, hostile, {{hostile, hostile}}};
  for (const bool is_json : {false, true}) {
    const std::string line = format_record({is_json, true, true, true}, {"\x1b", 0}, record);
    EXPECT_EQ(line.find_first_of("\x1b\x9b\x7f\r\n"), line.size() - 1) << line;
  }
}

}  // namespace
}  // namespace reprise::cli
