#pragma once

#include <string>
#include <string_view>

namespace reprise {

// Control characters and broken UTF-8 become \xNN, so that the text can neither start a new line
// in a log nor drive a terminal.
std::string printable(std::string_view text);

// Somebody else's text, for a message: printable, in quotes, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace reprise
