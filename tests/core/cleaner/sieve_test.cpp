#include "core/cleaner/sieve.hpp"

#include <gmock/gmock.h>

#include "core/record/compression.hpp"
#include "tests/core/record/samples.hpp"

namespace reprise {
namespace {

constexpr KeySecret test_secret{1, 2, 3};

KeyDigest digest_of(ByteView key, const KeySecret& secret = test_secret) {
  KeyHasher hasher{secret};
  hasher.add(key);
  return hasher.finish();
}

// Of a batch at offset 0, when the key "stale" comes again later.
Batch sifted(const Batch& batch, Timestamp horizon = {9000}) {
  const auto keys = std::make_shared<KeyMap>(1);
  keys->put(digest_of("stale"), {99});
  Sieve sieve{{.mapped_below = {100}, .horizon = horizon}, test_secret, keys};
  return parse_batch(sieve.sift(batch, false).value()->encode()).value();
}

Record stale_at(std::int64_t time, std::string value = "v") {
  return {.timestamp = {time}, .key = Bytes{"stale"}, .value = Bytes{std::move(value)}};
}

TEST(KeyMap, HoldsAsManyKeysAsItPromisesAndThenOnlyUpdates) {
  const std::size_t capacity = KeyMap::capacity_of(30'000);
  ASSERT_EQ(capacity, 1000U);
  KeyMap keys{capacity};
  for (int i = 0; i < 1000; ++i) EXPECT_TRUE(keys.put(digest_of(std::to_string(i)), {i}));
  EXPECT_FALSE(keys.put(digest_of("one more"), {1000}));
  EXPECT_FALSE(keys.latest(digest_of("one more")).known());
  EXPECT_TRUE(keys.put(digest_of("0"), {1001}));
  EXPECT_EQ(keys.latest(digest_of("0")).value, 1001);
  for (int i = 1; i < 1000; ++i) EXPECT_EQ(keys.latest(digest_of(std::to_string(i))).value, i);
}

TEST(KeyMap, ADigestDependsOnTheSecretAndNotOnThePieces) {
  EXPECT_NE(digest_of("key"), digest_of("key", {4, 5, 6}));
  EXPECT_NE(digest_of(""), digest_of({"\0", 1}));
  const std::string key = numbered_lines(100);
  KeyHasher hasher{test_secret};
  for (std::size_t cut = 0; cut <= key.size(); ++cut) {
    hasher.add(key.substr(0, cut));
    hasher.add(key.substr(cut));
    EXPECT_EQ(hasher.finish(), digest_of(key));
  }
}

TEST(Sieve, PreservesNullsHeadersAndTimestampsInEveryCodec) {
  const std::vector<RecordHeader> headers{
      {Bytes{"h"}, std::nullopt}, {Bytes{""}, Bytes{""}}, {Bytes{"h"}, Bytes{"again"}}};
  const std::vector<Record> records{
      stale_at(5000),
      {.timestamp = {3000}, .key = Bytes{""}, .value = Bytes{""}, .headers = headers},
      {.timestamp = {-1}, .key = Bytes{"gone"}, .headers = headers},
      stale_at(7000)};
  for (const Compression codec : all_codecs) {
    const Batch before = build_batch(records, codec, {{7}, {1}, 40});
    const std::vector<Record> all = read_records(before).value();
    const Batch after = sifted(before);
    EXPECT_TRUE(read_records(after).value() == std::vector(all.begin() + 1, all.end() - 1));

    const BatchHeader& header = after.header;
    EXPECT_EQ(header.compression(), codec);
    EXPECT_EQ(header.last_offset_delta, 3);
    EXPECT_EQ(header.base_sequence, 40);
    EXPECT_EQ(header.max_timestamp.value, 3000);
    EXPECT_TRUE(header.has_delete_horizon());
    EXPECT_EQ(header.base_timestamp.value, 9000);
    EXPECT_EQ(sifted(after, {12'000}).header, header);
  }
}

TEST(Sieve, KeepsTheTimeThatABrokerStamped) {
  Batch batch = build_batch(std::array{record_at(1000), stale_at(2000)});
  batch.header.attributes |= BatchHeader::log_append_time_bit;
  batch.header.max_timestamp = {5555};
  EXPECT_EQ(read_records(sifted(batch))->at(0).timestamp.value, 5555);
}

TEST(Sieve, DropsRecordsWithNoKey) {
  const Record keyless{.timestamp = {1000}, .value = Bytes{"v"}};
  EXPECT_EQ(sifted(build_batch(std::array{keyless, record_at(1000)})).header.record_count, 1);
}

TEST(Sieve, SetsNoHorizonFromWhichATimestampCannotBeCounted) {
  const Timestamp ancient{std::numeric_limits<std::int64_t>::min() + 5};
  const Batch batch = build_batch(std::array{Record{.timestamp = ancient, .key = Bytes{"k"}}});
  EXPECT_EQ(sifted(batch).header, batch.header);
}

TEST(Sieve, ThinsABatchThatIsTooLargeToUnpackAtOnce) {
  std::string value;
  value.resize(17'000'000, 'x');
  const Record large{
      .timestamp = {1000}, .key = Bytes{numbered_lines(200'000)}, .value = Bytes{std::move(value)}};
  for (const Compression codec : real_codecs) {
    const Batch after = sifted(build_batch(std::array{stale_at(1), large, stale_at(2)}, codec));
    const std::vector<Record> left = read_records(after).value();
    ASSERT_EQ(left.size(), 1U);
    EXPECT_TRUE(left[0].key == large.key && left[0].value == large.value);
  }
}

}  // namespace
}  // namespace reprise
