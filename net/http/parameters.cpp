#include "net/http/parameters.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/settings.hpp"

namespace reprise::http {
namespace {

std::optional<std::string_view> value_in(std::string_view pairs, char separator,
                                         std::string_view name) {
  while (!pairs.empty()) {
    const std::size_t end = std::min(pairs.find(separator), pairs.size());
    const std::string_view pair = trimmed(pairs.substr(0, end));
    const std::size_t sign = pair.find('=');
    if (sign != std::string_view::npos && pair.substr(0, sign) == name) {
      return pair.substr(sign + 1);
    }
    pairs.remove_prefix(std::min(end + 1, pairs.size()));
  }
  return std::nullopt;
}

std::optional<char> escaped_at_start(std::string_view text) {
  if (text.size() < 3 || text[0] != '%') return std::nullopt;
  unsigned char byte = 0;
  const char* end = text.data() + 3;
  if (std::from_chars(text.data() + 1, end, byte, 16).ptr != end) return std::nullopt;
  return static_cast<char>(byte);
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<char> escaped = escaped_at_start(text);
    decoded += escaped.value_or(text[0] == '+' ? ' ' : text[0]);
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace

std::optional<std::string> query_parameter(const Request& request, std::string_view name) {
  const std::optional<std::string_view> value = value_in(request.query, '&', name);
  if (!value) return std::nullopt;
  return percent_decoded(*value);
}

std::optional<std::string> cookie(const Request& request, std::string_view name) {
  const std::optional<std::string_view> value = value_in(request.cookies, ';', name);
  if (!value) return std::nullopt;
  return std::string{*value};
}

}  // namespace reprise::http
