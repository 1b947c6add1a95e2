// A command as plain data, from which come its parser, its help and its completion.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.hpp"

namespace reprise::cli {

enum class Occurs { at_most_once, once, any_times, at_least_once };

struct Option {
  std::string names;       // "-p,--partitions", or a positional's one word.
  std::string value_name;  // "N". A flag has none.
  std::string meaning;
  Occurs occurs = Occurs::at_most_once;

  // The last of its names.
  std::string key() const { return names.substr(names.rfind(',') + 1); }
  bool is_positional() const { return !names.starts_with('-'); }
};

// What was typed for each of a command's options, by key.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  explicit Arguments(Values values) : values_(std::move(values)) {}

  const std::vector<std::string>& all(std::string_view key) const;
  bool has(std::string_view key) const { return !all(key).empty(); }
  std::string text(std::string_view key, std::string_view fallback = "") const;
  Result<std::optional<std::int64_t>> number(
      std::string_view key, std::int64_t least,
      std::int64_t most = std::numeric_limits<std::int32_t>::max()) const;

  Result<void> at_most_one_of(std::string_view one, std::string_view other) const;

 private:
  Values values_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;  // One a line.
  std::vector<Option> options;
  // It prints its own result. invalid_config is the user's mistake, and any other error a failure.
  std::function<Result<void>(const Arguments&)> run;
  std::vector<Command> children;
};

// What ends its help.
std::string footer_of(const Command& command);

// One that only holds others. It shows the first example of each.
Command command_family(std::string name, std::string summary, std::vector<Command> children);

inline Option json_option() {
  return {"--json", "", "Print the result as JSON"};
}

template <class... Args>
Error bad_usage(fmt::format_string<Args...> format, Args&&... args) {
  return fail(ErrorCode::invalid_config, format, std::forward<Args>(args)...);
}

}  // namespace reprise::cli
