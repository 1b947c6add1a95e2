#include "core/record/admission.hpp"

#include <algorithm>

#include "core/record/content_cursor.hpp"
#include "core/record/record_walk.hpp"

namespace reprise {
namespace {

Result<Batch> parse_only_batch(const Bytes& bytes, const AdmissionRules& rules) {
  if (bytes.size() < BatchHeader::encoded_size) {
    return fail(ErrorCode::invalid_record, "{} bytes are too few for a batch of format 2",
                bytes.size());
  }
  const BatchHeader header = TRY(parse_header(bytes.view()));
  if (header.size() != bytes.size()) {
    return fail(ErrorCode::invalid_record,
                "a partition takes exactly one batch, but {} bytes came with a batch of {}",
                bytes.size(), header.size());
  }
  if (bytes.size() > rules.max_batch_bytes) {
    return fail(ErrorCode::message_too_large, "the batch has {} bytes, and max.message.bytes is {}",
                bytes.size(), rules.max_batch_bytes);
  }
  return parse_batch(bytes);
}

Result<void> check_producers_header(const BatchHeader& header, const AdmissionRules& rules) {
  if (header.is_control()) {
    return fail(ErrorCode::invalid_record, "only a broker may write a control batch");
  }
  if (header.base_offset != Offset{0}) {
    return fail(ErrorCode::invalid_record, "a produced batch starts at offset 0, not {}",
                header.base_offset);
  }
  if (header.record_count != std::int64_t{header.last_offset_delta} + 1) {
    return fail(ErrorCode::invalid_record, "a batch of {} records cannot end at offset {}",
                header.record_count, header.last_offset_delta);
  }
  if (header.producer_id.known() && (header.base_sequence < 0 || !header.producer_epoch.known())) {
    return fail(ErrorCode::invalid_record, "the batch of producer {} lacks a sequence or an epoch",
                header.producer_id);
  }
  if (rules.log_append_time && header.has_log_append_time()) {
    return fail(ErrorCode::invalid_timestamp, "only a broker may stamp a batch with LogAppendTime");
  }
  return {};
}

// The timestamps that a topic accepts.
class TimeWindow {
 public:
  explicit TimeWindow(const AdmissionRules& rules) {
    if (rules.log_append_time) return;
    using Limits = std::numeric_limits<std::int64_t>;
    if (__builtin_sub_overflow(rules.now.value, rules.max_ms_before, &earliest_.value)) {
      earliest_.value = Limits::min();
    }
    if (__builtin_add_overflow(rules.now.value, rules.max_ms_after, &latest_.value)) {
      latest_.value = Limits::max();
    }
  }

  // A record may also have no timestamp.
  bool accepts(Timestamp time) const {
    return (earliest_ <= time && time <= latest_) || time == Timestamp{};
  }

  Error refusal(std::int32_t index, Timestamp time) const {
    const bool is_late = time > latest_;
    return fail(ErrorCode::invalid_timestamp,
                "record {} has timestamp {}, and message.timestamp.{}.max.ms allows none {} {}",
                index, time, is_late ? "after" : "before", is_late ? "after" : "before",
                is_late ? latest_ : earliest_);
  }

 private:
  Timestamp earliest_{std::numeric_limits<std::int64_t>::min()};
  Timestamp latest_{std::numeric_limits<std::int64_t>::max()};
};

// Returns the latest timestamp among them.
[[gnu::flatten]] Result<Timestamp> check_each_record(const Batch& batch,
                                                     const AdmissionRules& rules) {
  const BatchHeader& header = batch.header;
  const TimeWindow window{rules};
  RecordWalk walk{batch.records.view(), header.compression(), header.record_count,
                  rules.max_uncompressed_bytes};
  Timestamp latest;
  RecordOutline record;
  for (std::int32_t index = 0; walk.next(record); ++index) {
    if (record.offset_delta != index) {
      return fail(ErrorCode::invalid_record, "record {} of a batch claims to be record {}", index,
                  record.offset_delta);
    }
    if (rules.keys_required && record.key.is_null()) {
      return fail(ErrorCode::invalid_record, "record {} has no key, and the topic is compacted",
                  index);
    }
    const std::optional<Timestamp> time = create_time(header, record);
    if (!time) {
      return fail(ErrorCode::invalid_timestamp, "the timestamp of record {} overflows", index);
    }
    if (!window.accepts(*time)) return window.refusal(index, *time);
    latest = std::max(latest, *time);
  }
  TRY(walk.finish());
  return latest;
}

// Retention and lookup by time trust the header's timestamp, which some producers leave unset.
void stamp(Batch& batch, Timestamp latest_record, const AdmissionRules& rules) {
  BatchHeader& header = batch.header;
  const Timestamp time = rules.log_append_time ? rules.now : latest_record;
  if (header.max_timestamp == time && header.has_log_append_time() == rules.log_append_time) return;
  header.max_timestamp = time;
  if (header.has_log_append_time() != rules.log_append_time) {
    header.attributes ^= BatchHeader::log_append_time_bit;
  }
  header.crc = batch.checksum();
}

// Only compaction sets a horizon. A producer's own could make a tombstone go before anyone saw it.
void clear_delete_horizon(Batch& batch) {
  if (!batch.header.has_delete_horizon()) return;
  batch.header.attributes ^= BatchHeader::delete_horizon_bit;
  batch.header.crc = batch.checksum();
}

bool has_other_codec(const BatchHeader& header, const AdmissionRules& rules) {
  return rules.compression && *rules.compression != header.compression();
}

Result<void> repack(Batch& batch, const AdmissionRules& rules) {
  const std::size_t room = rules.max_batch_bytes - BatchHeader::encoded_size;
  const std::unique_ptr<Compressor> packer =
      open_compressor(*rules.compression, rules.levels, room);
  ContentCursor content{batch.records.view(), batch.header.compression()};
  TRY(content.read_rest([&](ByteView piece) { return packer->add(piece); }));
  batch.set_records(TRY(packer->finish()), *rules.compression);
  return {};
}

}  // namespace

bool must_repack(const Bytes& bytes, const AdmissionRules& rules) {
  if (!rules.compression) return false;
  const Result<BatchHeader> header = parse_header(bytes.view());
  return header && has_other_codec(*header, rules);
}

Result<Batch> admit_batch(const Bytes& bytes, const AdmissionRules& rules) {
  Batch batch = TRY(parse_only_batch(bytes, rules));
  TRY(check_producers_header(batch.header, rules));
  const Timestamp latest_record = TRY(check_each_record(batch, rules));
  stamp(batch, latest_record, rules);
  clear_delete_horizon(batch);
  if (has_other_codec(batch.header, rules)) TRY(repack(batch, rules));
  return batch;
}

}  // namespace reprise
