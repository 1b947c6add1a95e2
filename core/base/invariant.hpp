#pragma once

#include <source_location>
#include <string_view>

namespace reprise {

// Never returns and never unwinds: a real process aborts, a simulated world is abandoned.
[[noreturn]] void invariant_failed(std::string_view what,
                                   std::source_location where = std::source_location::current());

// States what must be true, in release builds too. Never for input: bad input is an Error.
inline void invariant(bool holds, const char* what,
                      std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    invariant_failed(what, where);
  }
}

}  // namespace reprise
