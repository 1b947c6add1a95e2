// The text of SCRAM's messages: "r=NONCE,s=SALT,i=4096".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/access/security.hpp"
#include "core/env/random.hpp"
#include "core/metadata/access_records.hpp"

namespace reprise::access {

// Fewer make a password too cheap to guess from what is said aloud (RFC 7677). Kafka stores no
// credential with more.
constexpr std::int32_t least_scram_iterations = 4096;
constexpr std::int32_t most_scram_iterations = 16'384;

// Of a mechanism other than PLAIN.
ScramMechanism scram_of(SaslMechanism mechanism);

// Takes what comes before the next comma off `rest`, with the comma.
std::string_view take_field(std::string_view& rest);
// The same, for a field that must be KEY=VALUE.
std::optional<std::string_view> take_attribute(std::string_view& rest, char key);

std::string escape_name(std::string_view user);
std::optional<std::string> unescape_name(std::string_view text);

std::string draw_nonce(Random& random);

}  // namespace reprise::access
