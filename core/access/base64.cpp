#include "core/access/base64.hpp"

#include <cstdint>

#include <nettle/base64.h>

namespace reprise {

std::string to_base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  if (bytes.empty()) return text;
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::size_t size = BASE64_DECODE_LENGTH(text.size());
  std::string bytes(size, '\0');
  auto* const out = reinterpret_cast<std::uint8_t*>(bytes.data());
  base64_decode_ctx state{};
  base64_decode_init(&state);
  if (base64_decode_update(&state, &size, out, text.size(), text.data()) == 0) return std::nullopt;
  if (base64_decode_final(&state) == 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace reprise
