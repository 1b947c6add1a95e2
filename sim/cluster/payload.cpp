#include "sim/cluster/payload.hpp"

#include <fmt/format.h>

#include "core/base/big_endian.hpp"
#include "core/base/crc32c.hpp"
#include "core/base/settings.hpp"

namespace reprise::sim {
namespace {

constexpr std::string_view id_header = "id";

// Runs of one word, so that every codec finds something to do.
std::string make_value(RecordId id, std::size_t size, Random& random) {
  constexpr int repeats = 4;
  std::string value = fmt::format("{}:", id);
  if (value.size() >= size) return value;
  value.reserve(size + repeats * sizeof(std::uint64_t));
  while (value.size() < size) {
    const std::uint64_t word = random.next();
    for (int i = 0; i < repeats; ++i) append_big_endian(value, word);
  }
  value.resize(size);
  return value;
}

// Null and empty differ, and so does where one part ends and the next begins.
void add_part(Send& send, const std::optional<Bytes>& part) {
  send.digest = crc32c(part ? "+" : "-", send.digest);
  if (!part) return;
  send.digest = crc32c(part->view(), send.digest);
  send.bytes += part->size();
}

Send describe_content(const auto& record) {
  Send send;
  add_part(send, record.key);
  add_part(send, record.value);
  for (const RecordHeader& header : record.headers) {
    add_part(send, header.key);
    add_part(send, header.value);
  }
  return send;
}

RecordId id_of(const Record& record) {
  const bool is_keyed = !record.headers.empty() && record.headers.front().key.view() == id_header;
  const std::optional<Bytes>& digits = is_keyed ? record.headers.front().value : record.key;
  return {digits ? parse_integer(digits->view()).value_or(-1) : -1};
}

}  // namespace

client::ProducerRecord make_record(RecordId id, std::size_t size, Random& random) {
  client::ProducerRecord record{.key = Bytes{fmt::to_string(id.value)},
                                .value = Bytes{make_value(id, size, random)}};
  if (random.one_in(16)) {
    const Bytes name = Bytes::copy_of("h");
    record.headers = {{name, std::nullopt}, {name, Bytes{}}, {name, record.key}};
  }
  return record;
}

client::ProducerRecord make_keyed_record(RecordId id, KeyId key, std::optional<std::size_t> size,
                                         Random& random) {
  client::ProducerRecord record{.key = Bytes{fmt::format("key {}", key)}};
  if (size) record.value = Bytes{make_value(id, *size, random)};
  record.headers = {{Bytes::copy_of(id_header), Bytes{fmt::to_string(id.value)}}};
  return record;
}

void make_readable(client::ProducerRecord& record, RecordId id,
                   std::span<const std::string> id_headers) {
  const Bytes digits{fmt::to_string(id.value)};
  record.headers = {{Bytes::copy_of(id_header), digits}};
  for (const std::string& name : id_headers) {
    if (name != id_header) record.headers.push_back({Bytes{name}, digits});
  }
  if (!record.value) return;
  std::string text{record.value->view()};
  for (std::size_t place = digits.size() + 1; place < text.size(); ++place) {
    text[place] = static_cast<char>('a' + static_cast<unsigned char>(text[place]) % 26);
  }
  record.value = Bytes{std::move(text)};
}

Send describe_record(const client::ProducerRecord& record) {
  return describe_content(record);
}

std::vector<Entry> entries_of(std::span<const Record> records) {
  std::vector<Entry> entries;
  entries.reserve(records.size());
  for (const Record& record : records) {
    entries.push_back(
        {id_of(record), record.offset, record.timestamp, describe_content(record).digest});
  }
  return entries;
}

}  // namespace reprise::sim
