#include "core/access/scram_text.hpp"

#include <algorithm>
#include <array>

#include "core/access/base64.hpp"

namespace reprise::access {

ScramMechanism scram_of(SaslMechanism mechanism) {
  invariant(mechanism != SaslMechanism::plain, "the mechanism is one of SCRAM's");
  return mechanism == SaslMechanism::scram_sha_256 ? ScramMechanism::sha256
                                                   : ScramMechanism::sha512;
}

std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find(','));
  rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  return field;
}

std::optional<std::string_view> take_attribute(std::string_view& rest, char key) {
  const std::string_view field = take_field(rest);
  if (field.size() < 3 || field[0] != key || field[1] != '=') return std::nullopt;
  return field.substr(2);
}

std::string escape_name(std::string_view user) {
  std::string text;
  for (const char letter : user) {
    if (letter == ',') {
      text += "=2C";
    } else if (letter == '=') {
      text += "=3D";
    } else {
      text += letter;
    }
  }
  return text;
}

std::optional<std::string> unescape_name(std::string_view text) {
  std::string user;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.front() == '=' ? 3 : 1);
    if (piece.front() == '=' && piece != "=2C" && piece != "=3D") return std::nullopt;
    user += piece == "=2C" ? ',' : piece.front();
    text.remove_prefix(piece.size());
  }
  return user;
}

std::string draw_nonce(Random& random) {
  std::array<std::uint8_t, 18> bytes{};
  random.secret_bytes(bytes);
  return to_base64({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace reprise::access
