#include "core/record/admission.hpp"

#include <functional>

#include <gtest/gtest.h>

#include "core/record/compression.hpp"
#include "tests/core/record/samples.hpp"

namespace reprise {
namespace {

using namespace std::string_literals;

Batch two_records(Compression codec = Compression::none) {
  return build_batch(std::array{record_at(1000), record_at(2000)}, codec);
}

ErrorCode admit_with(const std::function<void(BatchHeader&)>& change,
                     const AdmissionRules& rules = {}) {
  Batch batch = two_records();
  change(batch.header);
  return admit_batch(sealed(batch), rules).code();
}

// The verdict on these bytes as a batch's records, which must be the same inside every codec.
std::string verdict_on(const std::string& records, std::int32_t count = 1) {
  std::optional<std::string> verdict;
  for (const Compression codec : all_codecs) {
    const BatchHeader header{.attributes = static_cast<std::uint16_t>(codec),
                             .last_offset_delta = count - 1,
                             .base_timestamp = {1000},
                             .record_count = count};
    const Result<Batch> admitted =
        admit_batch(sealed({header, compress(codec, Bytes{records})}), {});
    const std::string said = admitted ? "admitted" : admitted.error().message;
    EXPECT_EQ(admitted.code(), admitted ? ErrorCode::none : ErrorCode::invalid_record);
    EXPECT_EQ(said, verdict.value_or(said));
    verdict = said;
  }
  return *verdict;
}

TEST(Admission, RecordsStayWhereTheyArrived) {
  for (const Compression codec : all_codecs) {
    const Bytes sent = two_records(codec).encode();
    const Batch batch = admit_batch(sent, {}).value();
    EXPECT_EQ(static_cast<const void*>(batch.records.data()),
              sent.data() + BatchHeader::encoded_size);
    EXPECT_EQ(batch.header, two_records(codec).header);
  }
}

TEST(Admission, PacksAnewInTheTopicsCodecAndChangesNothingElse) {
  const std::vector<RecordHeader> headers{{Bytes{"h"}, std::nullopt}, {Bytes{"h"}, Bytes{""}}};
  const std::array records{Record{.timestamp = {2000}, .key = Bytes{""}, .headers = headers},
                           record_at(1000, numbered_lines(200'000))};
  for (const Compression sent : all_codecs) {
    for (const Compression stored : all_codecs) {
      const Bytes bytes = build_batch(records, sent, {{7}, {1}, 40}).encode();
      const AdmissionRules rules{.compression = stored};
      EXPECT_EQ(must_repack(bytes, rules), sent != stored);
      EXPECT_TRUE(admit_batch(bytes, rules)->encode() ==
                  build_batch(records, stored, {{7}, {1}, 40}).encode());
    }
  }
}

TEST(Admission, PacksAtTheTopicsLevel) {
  const Bytes bytes = build_batch(std::array{record_at(1000, numbered_lines(50'000))}).encode();
  for (const Compression codec : {Compression::gzip, Compression::lz4, Compression::zstd}) {
    const AdmissionRules quick{.compression = codec, .levels = {.gzip = 1, .lz4 = 1, .zstd = -5}};
    const AdmissionRules tight{.compression = codec, .levels = {.gzip = 9, .lz4 = 12, .zstd = 12}};
    EXPECT_LT(admit_batch(bytes, tight)->records.size(), admit_batch(bytes, quick)->records.size());
  }
}

TEST(Admission, ABatchMustAlsoFitOnceItIsPackedAnew) {
  const std::array records{record_at(1000, std::string(100'000, 'x'))};
  const AdmissionRules rules{.max_batch_bytes = 10'000, .compression = Compression::none};
  EXPECT_EQ(admit_batch(build_batch(records, Compression::zstd).encode(), rules).code(),
            ErrorCode::message_too_large);
}

TEST(Admission, AProducerCannotSetADeleteHorizon) {
  Batch batch = two_records();
  batch.header.attributes |= BatchHeader::delete_horizon_bit;
  EXPECT_EQ(admit_batch(sealed(batch), {})->header, two_records().header);
}

TEST(Admission, AWrongChecksumIsCorruption) {
  std::string bytes{two_records().encode().view()};
  bytes.back() ^= 1;
  EXPECT_EQ(admit_batch(Bytes{bytes}, {}).code(), ErrorCode::corrupt_message);
}

TEST(Admission, TakesExactlyOneBatch) {
  const Bytes one = two_records().encode();
  for (std::size_t size = 0; size < one.size(); ++size) {
    EXPECT_EQ(admit_batch(one.slice(0, size), {}).code(), ErrorCode::invalid_record) << size;
  }
  EXPECT_EQ(admit_batch(join(std::array{one, one}), {}).code(), ErrorCode::invalid_record);
  EXPECT_EQ(admit_batch(join(std::array{one, Bytes{"x"}}), {}).code(), ErrorCode::invalid_record);
}

TEST(Admission, RefusesHeadersThatNoProducerMayWrite) {
  constexpr ErrorCode invalid = ErrorCode::invalid_record;
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.magic = 1; }), invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.magic = 3; }), ErrorCode::corrupt_message);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.base_offset = {5}; }), invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.last_offset_delta = 2; }), invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.last_offset_delta = 0x7fffffff; }),
            invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.record_count = 0; }), invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.attributes = BatchHeader::control_bit; }),
            invalid);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.attributes = 5; }),
            ErrorCode::unsupported_compression_type);
  EXPECT_EQ(admit_with([](BatchHeader& header) { header.attributes = 1; }), invalid) << "not gzip";
}

TEST(Admission, AProducerIdNeedsASequenceAndAnEpoch) {
  const auto admit_from = [](ProducerSequence producer) {
    return admit_batch(build_batch(std::array{record_at(1)}, {}, producer).encode(), {}).code();
  };
  EXPECT_EQ(admit_from({{7}, {0}, 0}), ErrorCode::none);
  EXPECT_EQ(admit_from({{7}, {0}, -1}), ErrorCode::invalid_record);
  EXPECT_EQ(admit_from({{7}, {-1}, 0}), ErrorCode::invalid_record);
}

TEST(Admission, CountsAndNumbersTheRecords) {
  const std::string first = "\x0c\0\0\0\1\1\0"s;
  const std::string second = "\x0c\0\0\2\1\1\0"s;
  EXPECT_EQ(verdict_on(first + second, 2), "admitted");
  EXPECT_EQ(verdict_on(first + first, 2), "record 1 of a batch claims to be record 0");
  EXPECT_EQ(verdict_on(first, 2), "a batch ends before its last record does");
  EXPECT_EQ(verdict_on(first, 0x7fffffff), "a batch ends before its last record does");
  EXPECT_EQ(verdict_on(first + second, 1), "bytes follow the last record of a batch");
}

TEST(Admission, ChecksTheStructureOfEachRecord) {
  EXPECT_EQ(verdict_on("\x0a\0\0\0\1\1\0"s), "a record does not have its length");
  EXPECT_EQ(verdict_on("\x0e\0\0\0\1\1\0\0"s), "a record does not have its length");
  EXPECT_EQ(verdict_on("\x0c\0\0\0\3\1\0"s), "a key or value has a negative size");
  EXPECT_EQ(verdict_on("\x0c\0\0\0\1\x7e\0"s), "a batch ends before its last record does");
  EXPECT_EQ(verdict_on("\x0c\0\0\0\1\1\1"s), "a record has a negative number of headers");
  EXPECT_EQ(verdict_on("\x10\0\0\0\1\1\2\1\1"s), "a header has no key");
  EXPECT_EQ(verdict_on("\x10\0\0\0\1\1\2\0\1"s), "admitted");
  EXPECT_EQ(verdict_on("\x8c\x80\x80\x80\x80\0\0\0\0\1\1\0"s), "a number in a record is too long");
  EXPECT_EQ(verdict_on("\x8c\x80\x80\x80\x20\0\0\0\1\1\0"s), "a number in a record is too large");
}

TEST(Admission, FollowsRecordsAcrossThePiecesOfACodec) {
  std::vector<Record> records(700);
  for (std::size_t i = 0; i < records.size(); ++i) records[i] = record_at(1, numbered_lines(i));
  for (const Compression codec : real_codecs) {
    EXPECT_EQ(admit_batch(build_batch(records, codec).encode(), {}).code(), ErrorCode::none);
  }
}

TEST(Admission, HoldsBothSizeLimits) {
  const Bytes plain = two_records().encode();
  EXPECT_EQ(admit_batch(plain, {.max_batch_bytes = plain.size()}).code(), ErrorCode::none);
  EXPECT_EQ(admit_batch(plain, {.max_batch_bytes = plain.size() - 1}).code(),
            ErrorCode::message_too_large);

  const std::size_t content = two_records().records.size();
  for (const Compression codec : real_codecs) {
    const Bytes sent = two_records(codec).encode();
    EXPECT_EQ(admit_batch(sent, {.max_uncompressed_bytes = content}).code(), ErrorCode::none);
    EXPECT_EQ(admit_batch(sent, {.max_uncompressed_bytes = content - 1}).code(),
              ErrorCode::message_too_large);
  }
}

TEST(Admission, ACompactedTopicNeedsKeysButEmptyOnesWillDo) {
  const auto admit_key = [](std::optional<Bytes> key) {
    const std::array records{record_at(1), Record{.key = std::move(key)}};
    return admit_batch(build_batch(records).encode(), {.keys_required = true}).code();
  };
  EXPECT_EQ(admit_key(std::nullopt), ErrorCode::invalid_record);
  EXPECT_EQ(admit_key(Bytes{""}), ErrorCode::none);
}

TEST(Admission, TimestampsLieInTheTopicsWindowOrAreAbsent) {
  const auto admit_time = [](std::int64_t time) {
    const Bytes sent = build_batch(std::array{record_at(1000), record_at(time)}).encode();
    return admit_batch(sent, {.now = {1000}, .max_ms_before = 100, .max_ms_after = 10}).code();
  };
  EXPECT_EQ(admit_time(899), ErrorCode::invalid_timestamp);
  EXPECT_EQ(admit_time(900), ErrorCode::none);
  EXPECT_EQ(admit_time(1010), ErrorCode::none);
  EXPECT_EQ(admit_time(1011), ErrorCode::invalid_timestamp);
  EXPECT_EQ(admit_time(-1), ErrorCode::none);
}

TEST(Admission, ATimestampThatOverflowsIsRefused) {
  constexpr Timestamp end_of_time{std::numeric_limits<std::int64_t>::max()};
  EXPECT_EQ(admit_with([&](BatchHeader& header) { header.base_timestamp = end_of_time; },
                       {.now = {1000}}),
            ErrorCode::invalid_timestamp);
}

TEST(Admission, PutsTheHeadersTimestampRight) {
  Batch unset = two_records(Compression::gzip);
  unset.header.max_timestamp = {};
  EXPECT_EQ(admit_batch(sealed(unset), {})->header, two_records(Compression::gzip).header);

  Batch presumptuous = two_records();
  presumptuous.header.attributes |= BatchHeader::log_append_time_bit;
  EXPECT_EQ(admit_batch(sealed(presumptuous), {})->header, two_records().header);
  EXPECT_EQ(admit_batch(sealed(presumptuous), {.log_append_time = true}).code(),
            ErrorCode::invalid_timestamp);
}

TEST(Admission, LogAppendTimeStampsTheBatchWhateverItsRecordsSay) {
  const AdmissionRules rules{.now = {50}, .log_append_time = true, .max_ms_after = 0};
  const Batch batch = admit_batch(two_records().encode(), rules).value();
  EXPECT_TRUE(batch.header.has_log_append_time());
  EXPECT_EQ(batch.header.max_timestamp, Timestamp{50});
  EXPECT_EQ(parse_batch(batch.encode()).code(), ErrorCode::none);
}

}  // namespace
}  // namespace reprise
