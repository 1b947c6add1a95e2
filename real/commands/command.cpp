#include "real/commands/command.hpp"

#include <fmt/format.h>

#include "core/base/settings.hpp"
#include "core/base/text.hpp"

namespace reprise::cli {

const std::vector<std::string>& Arguments::all(std::string_view key) const {
  const auto found = values_.find(key);
  invariant(found != values_.end(), "a command reads only the options that it declares");
  return found->second;
}

std::string Arguments::text(std::string_view key, std::string_view fallback) const {
  return has(key) ? all(key).front() : std::string{fallback};
}

Result<std::optional<std::int64_t>> Arguments::number(std::string_view key, std::int64_t least,
                                                      std::int64_t most) const {
  if (!has(key)) return std::nullopt;
  const std::optional<std::int64_t> value = parse_integer(text(key));
  if (value && *value >= least && *value <= most) return value;
  return bad_usage("{} cannot be {}: write a whole number from {} to {}", key, quote(text(key)),
                   least, most);
}

Result<void> Arguments::at_most_one_of(std::string_view one, std::string_view other) const {
  if (has(one) && has(other)) return bad_usage("give {} or {}, not both", one, other);
  return {};
}

std::string footer_of(const Command& command) {
  std::string footer = "Examples:\n  ";
  for (const char letter : command.examples) {
    footer += letter;
    if (letter == '\n') footer += "  ";
  }
  return footer;
}

Command command_family(std::string name, std::string summary, std::vector<Command> children) {
  std::vector<std::string> firsts;
  firsts.reserve(children.size());
  for (const Command& child : children) {
    firsts.push_back(child.examples.substr(0, child.examples.find('\n')));
  }
  return {.name = std::move(name),
          .summary = std::move(summary),
          .examples = fmt::to_string(fmt::join(firsts, "\n")),
          .children = std::move(children)};
}

}  // namespace reprise::cli
