#include "core/base/settings.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace reprise {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

struct Bounds {
  std::int64_t least;
  std::int64_t most;
};

template <class Number>
constexpr Bounds bounds_of_type{std::numeric_limits<Number>::min(),
                                std::numeric_limits<Number>::max()};

Bounds bounds_of(const Setting& setting) {
  const Bounds type = setting.type == SettingType::int32 ? bounds_of_type<std::int32_t>
                                                         : bounds_of_type<std::int64_t>;
  return {std::max(setting.least, type.least), std::min(setting.most, type.most)};
}

// "a, b or c"
std::string alternatives(std::string_view choices, std::string_view conjunction) {
  const std::vector<std::string> items = list_items(choices);
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction,
                     items.back());
}

std::string allowed_whole_numbers(const Setting& setting) {
  const auto [least, most] = bounds_of(setting);
  if (most < bounds_of_type<std::int64_t>.most) {
    return fmt::format("a whole number from {} to {}", least, most);
  }
  if (least == bounds_of_type<std::int64_t>.least) return "a whole number";
  return fmt::format("a whole number from {} up", least);
}

std::optional<std::string> parse_choice(std::string_view choices, std::string_view text) {
  if (!choices.empty() && std::ranges::count(list_items(choices), text) == 0) return std::nullopt;
  return std::string{text};
}

std::optional<std::string> parse_list(const Setting& setting, std::string_view text) {
  const std::vector<std::string> items = list_items(text);
  for (const std::string& item : items) {
    if (!parse_choice(setting.choices, item)) return std::nullopt;
  }
  return fmt::to_string(fmt::join(items, ","));
}

std::optional<std::string> parse_whole_number(const Setting& setting, std::string_view text) {
  const auto [least, most] = bounds_of(setting);
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < least || *number > most) return std::nullopt;
  return fmt::to_string(*number);
}

std::optional<std::string> parse_real_number(const Setting& setting, std::string_view text) {
  const std::optional<double> number = parse_number<double>(text);
  const double most = setting.most == Setting{}.most ? std::numeric_limits<double>::max()
                                                     : static_cast<double>(setting.most);
  const bool in_range = number && *number >= static_cast<double>(setting.least) && *number <= most;
  if (!in_range) return std::nullopt;
  return std::string{text};
}

std::optional<std::string> parse_by_type(const Setting& setting, std::string_view text) {
  switch (setting.type) {
    case SettingType::boolean:
      return parse_choice("true, false", lower_case(text));
    case SettingType::string:
      return parse_choice(setting.choices, text);
    case SettingType::int32:
    case SettingType::int64:
      return parse_whole_number(setting, text);
    case SettingType::real:
      return parse_real_number(setting, text);
    case SettingType::list:
      return parse_list(setting, text);
    case SettingType::password:
      return std::string{text};
  }
  return std::nullopt;
}

// A negative number means "no limit" in any unit.
std::string in_finest_unit(const std::string& value, const SettingAlias& alias) {
  if (alias.unit == 1 || value.starts_with('-')) return value;
  return fmt::to_string(parse_integer(value).value_or(0) * alias.unit);
}

}  // namespace

std::span<const SettingAlias> Setting::other_names() const {
  return {aliases.begin(), std::ranges::find(aliases, "", &SettingAlias::name)};
}

Setting Setting::known_as(const SettingAlias& alias) const {
  Setting renamed = *this;
  renamed.name = alias.name;
  renamed.aliases = {};
  renamed.fallback.reset();
  if (alias.unit != 1) renamed.type = SettingType::int32;  // So that no unit makes it overflow.
  return renamed;
}

Result<std::string> parse_setting(const Setting& setting, std::string_view text) {
  if (std::optional<std::string> value = parse_by_type(setting, trimmed(text))) return *value;
  const bool has_comment = text.find('#') != std::string_view::npos;
  return fail(ErrorCode::invalid_config, "{} cannot be {}: use {}{}", setting.name, quote(text),
              allowed_values(setting), has_comment ? " (a comment needs a line of its own)" : "");
}

std::string allowed_values(const Setting& setting) {
  switch (setting.type) {
    case SettingType::boolean:
      return "true or false";
    case SettingType::string:
      return setting.choices.empty() ? "text" : alternatives(setting.choices, "or");
    case SettingType::int32:
    case SettingType::int64:
      return allowed_whole_numbers(setting);
    case SettingType::real:
      return fmt::format("a number from {} to {}", setting.least, setting.most);
    case SettingType::list:
      if (setting.choices.empty()) return "a list, with commas";
      return fmt::format("any of {}, with commas", alternatives(setting.choices, "and"));
    case SettingType::password:
      return "secret text";
  }
  return {};
}

std::optional<std::string> why_ignored(const Setting& setting, std::string_view text) {
  if (setting.ignored.empty()) return std::nullopt;
  const auto is_honoured = [&](const std::string& item) {
    return !setting.honoured.empty() && parse_choice(setting.honoured, lower_case(item));
  };
  if (std::ranges::all_of(list_items(text), is_honoured)) return std::nullopt;
  return fmt::format("{}={} is accepted, but {}", setting.name, quote(trimmed(text)),
                     setting.ignored);
}

std::vector<std::string> list_items(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    if (!trimmed(item).empty()) items.emplace_back(trimmed(item));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return items;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\f\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// Not std::tolower, which asks the process for its locale.
std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_number<std::int64_t>(text);
}

void store_setting(bool& member, std::string_view value) {
  member = value == "true";
}

void store_setting(std::int32_t& member, std::string_view value) {
  const std::optional<std::int32_t> number = parse_number<std::int32_t>(value);
  invariant(number.has_value(), "a setting's type fits its member");
  member = *number;
}

void store_setting(std::int64_t& member, std::string_view value) {
  const std::optional<std::int64_t> number = parse_integer(value);
  invariant(number.has_value(), "a setting's type fits its member");
  member = *number;
}

void store_setting(std::chrono::milliseconds& member, std::string_view value) {
  std::int64_t count = 0;
  store_setting(count, value);
  member = std::chrono::milliseconds{count};
}

void store_setting(std::string& member, std::string_view value) {
  member = value;
}

void store_setting(std::optional<std::string>& member, std::string_view value) {
  member = value.empty() ? std::nullopt : std::optional<std::string>{value};
}

void store_setting(std::vector<std::string>& member, std::string_view value) {
  member = list_items(value);
}

Result<std::optional<std::string>> value_by_alias(const Setting& setting,
                                                  const SettingValues& values) {
  for (const SettingAlias& alias : setting.other_names()) {
    const auto given = values.find(alias.name);
    if (given == values.end()) continue;
    return in_finest_unit(TRY(parse_setting(setting.known_as(alias), given->second)), alias);
  }
  return std::nullopt;
}

Result<std::optional<std::string>> value_of(const Setting& setting, const SettingValues& values) {
  if (const auto given = values.find(setting.name); given != values.end()) {
    return TRY(parse_setting(setting, given->second));
  }
  if (std::optional<std::string> value = TRY(value_by_alias(setting, values))) return value;
  return std::optional<std::string>{setting.fallback};
}

}  // namespace reprise
