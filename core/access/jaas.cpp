#include "core/access/jaas.hpp"

#include <algorithm>
#include <optional>

namespace reprise {
namespace {

class JaasReader {
 public:
  explicit JaasReader(std::string_view text) : rest_(text) {}

  bool is_at_end() const { return trimmed(rest_).empty(); }

  bool take(char sign) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Bare or in quotes.
  std::optional<std::string> word() {
    if (take('"')) return quoted_until('"');
    if (take('\'')) return quoted_until('\'');
    const std::string_view bare = rest_.substr(0, rest_.find_first_of(" \t\r\n=;\"'"));
    rest_.remove_prefix(bare.size());
    if (bare.empty()) return std::nullopt;
    return std::string{bare};
  }

 private:
  std::optional<std::string> quoted_until(char mark) {
    std::string text;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == mark) {
        rest_.remove_prefix(i + 1);
        return text;
      }
      if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
      text += rest_[i];
    }
    return std::nullopt;
  }

  std::string_view rest_;
};

Error malformed_jaas(std::string_view fault) {
  return fail(ErrorCode::invalid_config,
              R"({}: write MODULE required username="NAME" password="SECRET";)", fault);
}

}  // namespace

std::string JaasEntry::option(std::string_view name) const {
  const auto found = options.find(name);
  return found == options.end() ? "" : found->second;
}

Result<JaasEntry> parse_jaas(std::string_view text) {
  JaasReader reader{text};
  if (reader.is_at_end()) return JaasEntry{};
  JaasEntry entry{.module = reader.word().value_or("")};
  const std::string flag = lower_case(reader.word().value_or(""));
  if (std::ranges::count(list_items("required, requisite, sufficient, optional"), flag) == 0) {
    return malformed_jaas("does not begin with a module and the word required");
  }
  while (!reader.take(';') && !reader.is_at_end()) {
    const std::optional<std::string> name = reader.word();
    const std::optional<std::string> value = reader.take('=') ? reader.word() : std::nullopt;
    if (!name || !value) {
      return malformed_jaas(fmt::format("cannot be read at option {}", entry.options.size() + 1));
    }
    entry.options[*name] = *value;
  }
  if (!reader.is_at_end()) return malformed_jaas("goes on after its semicolon");
  return entry;
}

}  // namespace reprise
