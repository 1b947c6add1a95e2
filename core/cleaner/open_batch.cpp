#include "core/cleaner/open_batch.hpp"

#include <algorithm>

#include "core/record/content_cursor.hpp"
#include "core/record/record_walk.hpp"

namespace reprise {
namespace {

constexpr std::size_t most_bytes_unpacked_at_once = 8 * 1024 * 1024;

// We may pack worse than the producer did, but memory must have a bound.
std::size_t room_for_repacking(const Batch& batch) {
  constexpr std::size_t always_granted = 128 * 1024 * 1024;
  return std::min(always_granted + 2 * batch.records.size(),
                  largest_content - BatchHeader::encoded_size);
}

Result<Timestamp> time_of(const BatchHeader& header, const RecordOutline& record) {
  if (const std::optional<Timestamp> time = create_time(header, record)) return *time;
  return fail(ErrorCode::invalid_record, "the timestamp of a record overflows");
}

// What goes before a record's offset delta: its length, its attributes and its timestamp delta.
std::string head_of(const RecordOutline& record, std::int64_t timestamp_delta) {
  std::string fields(1, '\0');
  append_varint(fields, timestamp_delta);
  const std::size_t length = fields.size() + record.end_position - record.rest_position;
  std::string head;
  append_varint(head, static_cast<std::int64_t>(length));
  return head + fields;
}

}  // namespace

Result<OpenBatch> OpenBatch::open(const Batch& batch) {
  const Compression codec = batch.header.compression();
  Result<Bytes> content = decompress(codec, batch.records, most_bytes_unpacked_at_once);
  if (content.code() == ErrorCode::message_too_large) return OpenBatch{batch, batch.records, codec};
  return OpenBatch{batch, TRY(std::move(content)), Compression::none};
}

Result<void> OpenBatch::for_each(KeyHasher& hasher,
                                 const std::function<void(const KeyedRecord&)>& visit) const {
  const BatchHeader& header = batch_.header;
  RecordWalk walk{content_.view(), codec_, header.record_count, largest_content};
  ContentCursor cursor{content_.view(), codec_};
  const auto hash = [&](ByteView piece) {
    hasher.add(piece);
    return Result<void>{};
  };
  for (RecordOutline outline; walk.next(outline);) {
    KeyedRecord record{.offset = header.base_offset + outline.offset_delta,
                       .is_tombstone = outline.value.is_null()};
    record.create_time = TRY(time_of(header, outline));
    if (const Extent key = outline.key; !key.is_null()) {
      TRY(cursor.read(key.position, key.position + static_cast<std::size_t>(key.size), hash));
      record.key = hasher.finish();
    }
    visit(record);
  }
  return walk.finish();
}

Result<Batch> OpenBatch::thinned(const std::vector<bool>& kept,
                                 std::optional<Timestamp> horizon) const {
  const BatchHeader& old = batch_.header;
  Batch batch{old};
  BatchHeader& header = batch.header;
  header.record_count = 0;
  header.base_timestamp = horizon.value_or(old.base_timestamp);
  if (horizon) header.attributes |= BatchHeader::delete_horizon_bit;

  RecordWalk walk{content_.view(), codec_, old.record_count, largest_content};
  ContentCursor cursor{content_.view(), codec_};
  const auto packer = open_compressor(old.compression(), {}, room_for_repacking(batch_));
  const auto pack = [&](ByteView piece) { return packer->add(piece); };
  Timestamp latest;
  RecordOutline record;
  for (std::size_t index = 0; walk.next(record); ++index) {
    if (!kept[index]) continue;
    const Timestamp time = TRY(time_of(old, record));
    TRY(pack(head_of(record, time.value - header.base_timestamp.value)));
    TRY(cursor.read(record.rest_position, record.end_position, pack));
    latest = std::max(latest, time);
    ++header.record_count;
  }
  TRY(walk.finish());

  if (!header.has_log_append_time()) header.max_timestamp = latest;
  batch.set_records(TRY(packer->finish()), old.compression());
  return batch;
}

Batch header_only(const Batch& batch) {
  Batch empty{batch.header};
  empty.header.record_count = 0;
  empty.header.base_timestamp = {};
  empty.header.attributes &= ~BatchHeader::delete_horizon_bit;
  empty.set_records({}, Compression::none);
  return empty;
}

}  // namespace reprise
