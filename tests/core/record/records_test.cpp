#include "core/record/records.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/record/admission.hpp"
#include "core/record/compression.hpp"
#include "tests/core/record/samples.hpp"

namespace reprise {
namespace {

using namespace std::string_literals;

std::optional<Bytes> any_nullable_bytes() {
  if (*rc::gen::inRange(0, 4) == 0) return std::nullopt;
  return Bytes{*rc::gen::arbitrary<std::string>()};
}

std::vector<Record> any_records() {
  std::vector<Record> records(*rc::gen::inRange<std::size_t>(1, 12));
  Offset offset{0};
  for (Record& record : records) {
    record.offset = std::exchange(offset, offset.next());
    record.timestamp = {*rc::gen::inRange<std::int64_t>(-1, std::int64_t{1} << 50)};
    record.key = any_nullable_bytes();
    record.value = any_nullable_bytes();
    for (int left = *rc::gen::inRange(0, 4); left > 0; --left) {
      record.headers.push_back(
          {Bytes{std::string(*rc::gen::inRange<std::size_t>(0, 3), 'h')}, any_nullable_bytes()});
    }
  }
  return records;
}

RC_GTEST_PROP(Records, ComeBackAsTheyWentWithEveryCodec, ()) {
  const std::vector<Record> records = any_records();
  const Bytes sent = build_batch(records, *rc::gen::elementOf(all_codecs)).encode();
  const Batch admitted = admit_batch(sent, {}).value();
  RC_ASSERT(admitted.encode().view() == sent.view());
  const bool same = read_records(admitted).value() == records;
  RC_ASSERT(same);
}

RC_GTEST_PROP(Records, ADamagedBatchIsRefusedOrElseCanBeRead, ()) {
  const Compression codec = *rc::gen::elementOf(all_codecs);
  const bool damage_inside_compression = *rc::gen::arbitrary<bool>();
  Batch batch = build_batch(any_records(), damage_inside_compression ? Compression::none : codec);
  std::string bytes{batch.records.view()};
  bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] =
      *rc::gen::arbitrary<char>();
  batch.records = damage_inside_compression ? compress(codec, Bytes{bytes}) : Bytes{bytes};
  batch.header.attributes = static_cast<std::uint16_t>(codec);

  const Result<Batch> admitted = admit_batch(sealed(batch), {});
  const Result<std::vector<Record>> read = read_records(batch);
  RC_ASSERT(!admitted || (read && std::ssize(*read) == batch.header.record_count));
}

TEST(Records, AreLaidOutAsKafkaLaysThemOut) {
  Record second{.timestamp = {999}, .value = Bytes{""}, .headers = {{Bytes{"h"}, std::nullopt}}};
  const Batch batch = build_batch(std::array{record_at(1000), second});
  EXPECT_EQ(batch.records.view(),
            "\x10\0\0\0\2k\2v\0"
            "\x12\0\1\2\1\0\2\2h\1"s);
  EXPECT_EQ(batch.header.size(), 61 + 19);
  EXPECT_EQ(batch.header.max_timestamp, Timestamp{1000});
}

TEST(Records, CarryTheirProducersSequence) {
  const Batch batch = build_batch(std::array{record_at(1)}, Compression::none, {{7}, {2}, 40});
  const BatchHeader header = parse_batch(batch.encode())->header;
  EXPECT_EQ(header.producer_id, ProducerId{7});
  EXPECT_EQ(header.producer_epoch, ProducerEpoch{2});
  EXPECT_EQ(header.base_sequence, 40);
}

TEST(Records, AreFoundByTimeInsideEveryCodec) {
  for (const Compression codec : all_codecs) {
    const std::array records{record_at(10, numbered_lines(150'000)), record_at(30), record_at(20),
                             record_at(40)};
    Batch batch = build_batch(records, codec);
    batch.header.base_offset = {100};
    EXPECT_EQ(find_record(batch, {0}, {0}).value(), (TimedOffset{{100}, {10}}));
    EXPECT_EQ(find_record(batch, {0}, {20}).value(), (TimedOffset{{101}, {30}}));
    EXPECT_EQ(find_record(batch, {102}, {20}).value(), (TimedOffset{{102}, {20}}));
    EXPECT_EQ(find_record(batch, {0}, {41}).value(), std::nullopt);
  }
}

TEST(Records, UnderLogAppendTimeAllHaveTheTimeOfTheirBatch) {
  const Bytes sent = build_batch(std::array{record_at(10), record_at(20)}).encode();
  const Batch batch = admit_batch(sent, {.now = {500}, .log_append_time = true}).value();
  for (const Record& record : read_records(batch).value()) {
    EXPECT_EQ(record.timestamp, Timestamp{500});
  }
  EXPECT_EQ(find_record(batch, {0}, {100}).value(), (TimedOffset{{0}, {500}}));
}

}  // namespace
}  // namespace reprise
