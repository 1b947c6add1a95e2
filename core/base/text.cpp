#include "core/base/text.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <fmt/core.h>

namespace reprise {
namespace {

bool is_printable(boost::nowide::utf::code_point point) {
  const bool is_control = point < 0x20 || (point >= 0x7f && point < 0xa0);
  return !is_control && boost::nowide::utf::is_valid_codepoint(point);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* start = next;
    if (is_printable(boost::nowide::utf::utf_traits<char>::decode(next, text.end()))) {
      out.append(start, next);
    } else {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      next = start + 1;
    }
  }
  return out;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 300;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

}  // namespace reprise
