#include "core/metadata/records.hpp"

#include <boost/mp11/algorithm.hpp>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"

namespace reprise {
namespace {

constexpr Version newest_record_version = 1;
constexpr std::size_t record_types = std::variant_size_v<MetadataRecord>;

}  // namespace

std::vector<SettingValue> as_list(const SettingValues& values) {
  std::vector<SettingValue> list;
  for (const auto& [name, value] : values) list.push_back({name, value});
  return list;
}

SettingValues by_name(const std::vector<SettingValue>& list) {
  SettingValues values;
  for (const SettingValue& setting : list) values[setting.name] = setting.value;
  return values;
}

Bytes encode_metadata_record(const MetadataRecord& record) {
  Encoder encoder{{.version = newest_record_version, .flexible = true}};
  encoder(static_cast<std::uint16_t>(record.index()));
  encoder(newest_record_version);
  std::visit([&](const auto& content) { encoder(content); }, record);
  return encoder.take_bytes();
}

Result<MetadataRecord> decode_metadata_record(const Bytes& bytes) {
  std::uint16_t type = 0;
  Version version = 0;
  Decoder decoder{bytes, {}};
  decoder(type);
  decoder(version);
  if (type >= record_types || version > newest_record_version) {
    return fail(ErrorCode::unsupported_version,
                "the metadata log holds a record of type {}, version {}, from a later release of "
                "Reprise; run that release",
                type, version);
  }

  MetadataRecord record;
  decoder.switch_to({.version = version, .flexible = true});
  boost::mp11::mp_with_index<record_types>(
      type, [&](auto index) { decoder(record.emplace<index.value>()); });
  TRY(decoder.status());
  return record;
}

}  // namespace reprise
