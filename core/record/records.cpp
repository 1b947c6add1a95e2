#include "core/record/records.hpp"

#include <algorithm>

#include "core/record/record_walk.hpp"

namespace reprise {
namespace {

void append_sized(std::string& out, ByteView bytes) {
  append_varint(out, std::ssize(bytes));
  out += bytes;
}

void append_nullable(std::string& out, const std::optional<Bytes>& bytes) {
  if (!bytes) return append_varint(out, -1);
  append_sized(out, bytes->view());
}

// All but the length that goes before it.
void append_record(std::string& out, const Record& record, std::int64_t offset_delta,
                   Timestamp base_timestamp) {
  out += '\0';
  append_varint(out, record.timestamp.value - base_timestamp.value);
  append_varint(out, offset_delta);
  append_nullable(out, record.key);
  append_nullable(out, record.value);
  append_varint(out, std::ssize(record.headers));
  for (const RecordHeader& header : record.headers) {
    append_sized(out, header.key.view());
    append_nullable(out, header.value);
  }
}

Bytes encode_records(std::span<const Record> records, Timestamp base_timestamp) {
  std::string all;
  std::string one;
  std::int64_t offset_delta = 0;
  for (const Record& record : records) {
    one.clear();
    append_record(one, record, offset_delta++, base_timestamp);
    append_sized(all, one);
  }
  invariant(all.size() <= largest_content - BatchHeader::encoded_size, "the records fit a batch");
  return Bytes{std::move(all)};
}

Result<TimedOffset> place_in_log(const BatchHeader& header, const RecordOutline& record) {
  if (record.offset_delta < 0 || record.offset_delta > header.last_offset_delta) {
    return fail(ErrorCode::invalid_record, "a record lies outside the offsets of its batch");
  }
  const std::optional<Timestamp> time =
      header.has_log_append_time() ? header.max_timestamp : create_time(header, record);
  if (!time) return fail(ErrorCode::invalid_record, "the timestamp of a record overflows");
  return TimedOffset{header.base_offset + record.offset_delta, *time};
}

std::optional<Bytes> bytes_at(const Bytes& content, Extent extent) {
  if (extent.is_null()) return std::nullopt;
  return content.slice(extent.position, static_cast<std::size_t>(extent.size));
}

}  // namespace

Batch build_batch(std::span<const Record> records, Compression compression,
                  ProducerSequence producer) {
  invariant(!records.empty(), "a batch has a record");
  const Timestamp base_timestamp = records.front().timestamp;
  const auto count = static_cast<std::int32_t>(records.size());
  const BatchHeader header{
      .last_offset_delta = count - 1,
      .base_timestamp = base_timestamp,
      .max_timestamp = std::ranges::max_element(records, {}, &Record::timestamp)->timestamp,
      .producer_id = producer.id,
      .producer_epoch = producer.epoch,
      .base_sequence = producer.base_sequence,
      .record_count = count,
  };
  Batch batch{header};
  batch.set_records(compress(compression, encode_records(records, base_timestamp)), compression);
  return batch;
}

Result<std::vector<Record>> read_records(const Batch& batch) {
  const Bytes content = TRY(decompress(batch.header.compression(), batch.records, largest_content));
  RecordWalk walk{content.view(), Compression::none, batch.header.record_count, largest_content};
  std::vector<Record> records;
  // An extent is known to lie within the content only once its whole record has been walked.
  std::vector<std::pair<Extent, Extent>> headers;
  const auto note_header = [&](Extent key, Extent value) { headers.emplace_back(key, value); };
  for (RecordOutline outline; walk.next(outline, note_header); headers.clear()) {
    const TimedOffset place = TRY(place_in_log(batch.header, outline));
    Record record{place.offset, place.timestamp, bytes_at(content, outline.key),
                  bytes_at(content, outline.value)};
    for (const auto& [key, value] : headers) {
      record.headers.push_back({*bytes_at(content, key), bytes_at(content, value)});
    }
    records.push_back(std::move(record));
  }
  TRY(walk.finish());
  return records;
}

Result<std::optional<TimedOffset>> find_record(const Batch& batch, Offset from, Timestamp time) {
  const BatchHeader& header = batch.header;
  RecordWalk walk{batch.records.view(), header.compression(), header.record_count, largest_content};
  for (RecordOutline record; walk.next(record);) {
    const TimedOffset place = TRY(place_in_log(header, record));
    if (place.offset >= from && place.timestamp >= time) return place;
  }
  TRY(walk.finish());
  return std::nullopt;
}

}  // namespace reprise
