#include "core/record/marker.hpp"

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"
#include "core/record/records.hpp"

namespace reprise {
namespace {

enum class ControlType : std::int16_t { abort = 0, commit = 1 };

struct MarkerKey {
  Version version = 0;
  ControlType type = ControlType::abort;

  void fields(auto& f) {
    f(version);
    f(type);
  }
};

struct MarkerValue {
  Version version = 0;
  LeaderEpoch coordinator_epoch;

  void fields(auto& f) {
    f(version);
    f(coordinator_epoch);
  }
};

Bytes encode_marker_part(const auto& part) {
  Encoder encoder{{}};
  encoder(part);
  return encoder.take_bytes();
}

template <class Part>
std::optional<Part> decode_marker_part(const std::optional<Bytes>& bytes) {
  if (!bytes) return std::nullopt;
  Decoder decoder{*bytes, {}};
  Part part;
  decoder(part);
  return decoder.status() ? std::optional{part} : std::nullopt;
}

}  // namespace

Batch build_marker(const Marker& marker, Timestamp now) {
  const MarkerKey key{.type = marker.commits ? ControlType::commit : ControlType::abort};
  const MarkerValue value{.coordinator_epoch = marker.coordinator_epoch};
  const Record record{
      .timestamp = now, .key = encode_marker_part(key), .value = encode_marker_part(value)};
  Batch batch = build_batch({&record, 1}, Compression::none, {marker.producer, marker.epoch});
  batch.header.attributes |= BatchHeader::transactional_bit | BatchHeader::control_bit;
  batch.header.crc = batch.checksum();
  return batch;
}

std::optional<Marker> read_marker(const Batch& batch) {
  const BatchHeader& header = batch.header;
  if (!header.is_control() || !header.is_transactional()) return std::nullopt;
  const Result<std::vector<Record>> records = read_records(batch);
  if (!records || records->empty()) return std::nullopt;
  const auto key = decode_marker_part<MarkerKey>(records->front().key);
  const auto value = decode_marker_part<MarkerValue>(records->front().value);
  if (!key || !value) return std::nullopt;
  return Marker{header.producer_id, header.producer_epoch, key->type == ControlType::commit,
                value->coordinator_epoch};
}

}  // namespace reprise
