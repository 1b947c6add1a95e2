#include "core/controller/messages.hpp"

#include <boost/mp11/algorithm.hpp>

namespace reprise {
namespace {

constexpr Version newest_change_version = 0;
constexpr std::size_t change_types = std::variant_size_v<Change>;

}  // namespace

Bytes encode_change(const Change& change) {
  Encoder encoder{{.version = newest_change_version, .flexible = true}};
  encoder(static_cast<std::uint16_t>(change.index()));
  encoder(newest_change_version);
  std::visit([&](const auto& content) { encoder(content); }, change);
  return encoder.take_bytes();
}

Result<Change> decode_change(const Bytes& bytes) {
  std::uint16_t type = 0;
  Version version = 0;
  Decoder decoder{bytes, {}};
  decoder(type);
  decoder(version);
  if (type >= change_types || version < 0 || version > newest_change_version) {
    return fail(ErrorCode::unsupported_version,
                "the controller's release knows no change of type {}, version {}", type, version);
  }

  Change change;
  decoder.switch_to({.version = version, .flexible = true});
  boost::mp11::mp_with_index<change_types>(
      type, [&](auto index) { decoder(change.emplace<index.value>()); });
  TRY(decoder.status());
  return change;
}

}  // namespace reprise
