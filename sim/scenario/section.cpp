#include "sim/scenario/section.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

using Type = Value::Type;

std::string describe_value(const Value& value) {
  if (value.type == Type::list) return "a list";
  if (value.type == Type::table) return "a table";
  if (value.type == Type::date) return "a date or a time of day";
  if (value.type == Type::real) return "the decimal number " + value.text;
  const bool is_text = value.type == Type::string || value.type == Type::untyped;
  return is_text ? quote(value.text) : value.text;
}

}  // namespace

Section::Section(const Value& table, std::string title, std::optional<Error>& complaint)
    : table_(table), title_(std::move(title)), complaint_(complaint) {}

const std::string& Section::origin_of(std::string_view key) const {
  const Value* value = table_.find(key);
  return value != nullptr ? value->origin : table_.origin;
}

void Section::complain(Error error) const {
  if (!complaint_) complaint_ = std::move(error);
}

void Section::complain_at(std::string_view key, std::string_view message) const {
  complain(fail(ErrorCode::invalid_config, "{}: {}", origin_of(key), message));
}

void Section::refuse(const Value& value, std::string_view wanted) const {
  complain(fail(ErrorCode::invalid_config, "{}: {} cannot be {}: write {}", value.origin,
                printable(value.key), describe_value(value), wanted));
}

void Section::allow_only(Keys keys) const {
  for (const Value& item : table_.items) {
    accept(item.key, find_word(item.key, keys, "key of " + title_));
  }
}

void Section::require(std::string_view key, std::string_view example) const {
  if (!has(key)) {
    complain_at(key, fmt::format("{} needs {}: add {} = {}", title_, key, key, example));
  }
}

const Value* Section::scalar(std::string_view key, std::initializer_list<Type> types,
                             std::string_view wanted) const {
  const Value* value = table_.find(key);
  if (value == nullptr) return nullptr;
  if (value->type == Type::untyped || std::ranges::count(types, value->type) > 0) return value;
  refuse(*value, wanted);
  return nullptr;
}

std::optional<std::string> Section::text(std::string_view key) const {
  const Value* value = scalar(key, {Type::string}, "a string, in quotes");
  if (value == nullptr) return std::nullopt;
  return value->text;
}

std::optional<bool> Section::flag(std::string_view key) const {
  constexpr std::string_view wanted = "true or false, without quotes";
  const Value* value = scalar(key, {Type::boolean}, wanted);
  if (value == nullptr) return std::nullopt;
  if (value->text != "true" && value->text != "false") refuse(*value, wanted);
  return value->text == "true";
}

std::optional<std::int64_t> Section::integer(std::string_view key, std::int64_t least,
                                             std::int64_t most) const {
  const std::string wanted = fmt::format("a whole number from {} to {}", least, most);
  const Value* value = scalar(key, {Type::integer}, wanted);
  if (value == nullptr) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(value->text);
  if (number && *number >= least && *number <= most) return number;
  refuse(*value, wanted);
  return std::nullopt;
}

std::optional<double> Section::number(std::string_view key, double least, double most) const {
  const std::string wanted = fmt::format("a number from {} to {}", least, most);
  const Value* value = scalar(key, {Type::integer, Type::real}, wanted);
  if (value == nullptr) return std::nullopt;
  const std::string_view digits = value->text;
  double number = 0;
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc{} && rest == digits.end() && number >= least && number <= most) {
    return number;
  }
  refuse(*value, wanted);
  return std::nullopt;
}

std::optional<Duration> Section::duration(std::string_view key, Duration least,
                                          Duration most) const {
  const std::string wanted = fmt::format(R"(a time from {} to {} with its unit, as in "10s")",
                                         format_duration(least), format_duration(most));
  const Value* value = scalar(key, {Type::string}, wanted);
  if (value == nullptr) return std::nullopt;
  const std::optional<Duration> time = parse_duration(value->text);
  if (time && *time >= least && *time <= most) return time;
  refuse(*value, wanted);
  return std::nullopt;
}

// TOML's integers end at 2^63-1, so a larger seed is written as a string.
std::optional<std::uint64_t> Section::seed(std::string_view key) const {
  constexpr std::string_view wanted = "a whole number from 0 to 2^64-1";
  const Value* value = scalar(key, {Type::integer, Type::string}, wanted);
  if (value == nullptr) return std::nullopt;
  const std::optional<std::uint64_t> number = parse_seed(value->text);
  if (!number) refuse(*value, wanted);
  return number;
}

std::vector<std::string> Section::words(std::string_view key) const {
  constexpr std::string_view wanted = R"(a list of strings, as in ["a", "b"])";
  const Value* list = scalar(key, {Type::list, Type::string}, wanted);
  if (list == nullptr) return {};
  std::vector<std::string> words = list_items(list->text);
  for (const Value& item : list->items) {
    if (item.type != Type::string) refuse(item, wanted);
    words.push_back(item.text);
  }
  return words;
}

std::vector<SettingAssignment> Section::settings(std::string_view key) const {
  std::vector<SettingAssignment> assignments;
  if (const std::optional<Section> config = table(key)) flatten(config->table_, "", assignments);
  return assignments;
}

void Section::flatten(const Value& table, const std::string& prefix,
                      std::vector<SettingAssignment>& out) const {
  for (const Value& item : table.items) {
    if (item.type == Type::table) {
      flatten(item, prefix + item.key + ".", out);
    } else if (item.type == Type::list || item.type == Type::date) {
      refuse(item, "a number, true, false or a string, with commas between any items");
    } else {
      const std::string name = prefix + item.key;
      std::erase_if(out, [&](const SettingAssignment& earlier) { return earlier.key == name; });
      out.push_back({name, item.text, item.origin});
    }
  }
}

std::optional<Section> Section::table(std::string_view key) const {
  const Value* value = table_.find(key);
  if (value == nullptr) return std::nullopt;
  if (value->type == Type::table) return Section{*value, fmt::format("[{}]", key), complaint_};
  refuse(*value, fmt::format("a table, as in {} = {{ ... }}", key));
  return std::nullopt;
}

std::vector<Section> Section::tables(std::string_view key, std::size_t most) const {
  const Value* list = table_.find(key);
  if (list == nullptr) return {};
  const std::string title = fmt::format("[[{}]]", key);
  const auto is_table = [](const Value& item) { return item.type == Type::table; };
  if (list->type != Type::list || !std::ranges::all_of(list->items, is_table)) {
    refuse(*list, fmt::format("{} above each one", title));
    return {};
  }
  if (list->items.size() > most) complain_at(key, fmt::format("at most {} of {}", most, title));
  std::vector<Section> sections;
  sections.reserve(list->items.size());
  for (const Value& item : list->items) sections.emplace_back(item, title, complaint_);
  return sections;
}

}  // namespace reprise::sim
