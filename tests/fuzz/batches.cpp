// Whatever a broker admits, a consumer must be able to read, packed with any codec.
#include "tests/fuzz/batches.hpp"

#include "core/base/big_endian.hpp"
#include "core/base/crc32c.hpp"
#include "core/record/admission.hpp"
#include "core/record/marker.hpp"
#include "core/record/records.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

constexpr Compression all_codecs[] = {Compression::none, Compression::gzip, Compression::snappy,
                                      Compression::lz4, Compression::zstd};
// A few bytes can unpack to gigabytes, which only takes time.
constexpr std::size_t most_unpacked_bytes = 1 << 20;

// As a consumer does, which cannot count on its broker.
void read_unchecked(const Bytes& bytes) {
  const Result<Batch> batch = parse_batch(bytes);
  if (!batch) return;
  const Compression codec = batch->header.compression();
  const bool is_packed = codec != Compression::none;
  if (is_packed && !decompress(codec, batch->records, most_unpacked_bytes)) return;
  read_marker(*batch);
  const bool is_readable = read_records(*batch).ok();
  const bool is_searchable = find_record(*batch, {1}, {1001}).ok();
  require(is_searchable || !is_readable, "a batch that can be read can be searched");
}

}  // namespace

void mend_batch(std::span<char> batch) {
  constexpr std::size_t length_at = 8;
  constexpr std::size_t checksum_at = 17;
  constexpr std::size_t checked_from = 21;
  if (batch.size() < BatchHeader::encoded_size) return;
  const auto length = static_cast<std::int32_t>(batch.size() - BatchHeader::prefix_size);
  store_big_endian(&batch[length_at], length);
  store_big_endian(&batch[checksum_at],
                   crc32c({&batch[checked_from], batch.size() - checked_from}));
}

bool take_batch(ByteView input) {
  read_unchecked(Bytes::copy_of(input));
  std::string mended{input};
  mend_batch(mended);
  const Bytes bytes{std::move(mended)};
  read_unchecked(bytes);

  AdmissionRules rules{.max_uncompressed_bytes = most_unpacked_bytes, .now = {1000}};
  const Result<Batch> admitted = admit_batch(bytes, rules);
  if (!admitted) return false;
  const Result<std::vector<Record>> records = read_records(*admitted);
  require(records.ok(), "an admitted batch can be read");
  require(std::ssize(*records) == admitted->header.record_count, "its header counts its records");

  rules.compression = all_codecs[input.size() % std::size(all_codecs)];
  const Batch repacked = parse_batch(admit_batch(bytes, rules).value().encode()).value();
  require(read_records(repacked).value() == *records, "packing it anew keeps its records");
  return true;
}

Seeds seeds_of_batches() {
  const Record records[] = {
      {.timestamp = {1000}, .key = Bytes{"key"}, .value = Bytes{std::string(200, 'v')}},
      {.timestamp = {1002}, .headers = {{Bytes{"one"}, Bytes{"1"}}, {Bytes{"none"}, {}}}},
  };
  Seeds seeds;
  for (const Compression codec : all_codecs) {
    seeds.emplace_back(build_batch(records, codec).encode().view());
    seeds.emplace_back(build_batch(records, codec, {{7}, {0}, 0}).encode().view());
  }
  return seeds;
}

}  // namespace reprise::fuzz
