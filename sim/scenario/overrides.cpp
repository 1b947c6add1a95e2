#include <algorithm>
#include <utility>

#include "core/base/settings.hpp"
#include "core/base/text.hpp"
#include "sim/scenario/document.hpp"

namespace reprise::sim {
namespace {

void set_origin(Value& value, const std::string& origin) {
  value.origin = origin;
  for (Value& item : value.items) set_origin(item, origin);
}

Result<Value> parse_override_value(std::string_view text, const std::string& origin) {
  const bool is_toml = text.starts_with('[') || text.starts_with('{') || text.starts_with('"');
  if (!is_toml) return Value{Value::Type::untyped, "", origin, std::string{text}};
  const Result<Value> document = parse_document(fmt::format("value = {}", text), "");
  if (!document || document->items.size() != 1) {
    return fail(ErrorCode::invalid_config, "{}: the value is not TOML: quote its strings", origin);
  }
  Value value = document->items.front();
  set_origin(value, origin);
  return value;
}

std::pair<std::string_view, std::string_view> split_path(std::string_view path) {
  const std::size_t dot = path.find('.');
  if (dot == path.npos) return {path, {}};
  return {path.substr(0, dot), path.substr(dot + 1)};
}

bool names_a_list(std::string_view key) {
  return key == "topic" || key == "producer" || key == "consumer" || key == "pipeline" ||
         key == "auditor" || key == "fault" || key == "check";
}

Result<void> assign(Value& place, std::string_view path, const Value& value);

Result<void> assign_in_list(Value& list, std::string_view path, const Value& value) {
  const auto [head, rest] = split_path(path);
  const std::optional<std::int64_t> index = parse_integer(head);
  if (!index) {
    for (Value& item : list.items) TRY(assign(item, path, value));
    if (!list.items.empty()) return {};
  } else if (*index >= 0 && *index < std::ssize(list.items)) {
    return assign(list.items[static_cast<std::size_t>(*index)], rest, value);
  }
  return fail(ErrorCode::invalid_config, "{}: the scenario has {} of {}, counted from 0",
              value.origin, list.items.size(), quote(list.key));
}

// The newest entry comes last, where it wins over any other spelling of the same setting.
Result<void> assign_in_table(Value& table, std::string_view path, const Value& value) {
  auto [head, rest] = split_path(path);
  if (table.key == "config") {
    head = path;
    rest = {};
  }
  if (rest.empty()) {
    std::erase_if(table.items, [key = head](auto& item) { return item.key == key; });
  }

  auto item = std::ranges::find(table.items, head, &Value::key);
  if (item == table.items.end()) {
    const bool is_list = table.key.empty() && names_a_list(head);
    const Value::Type type = is_list ? Value::Type::list : Value::Type::table;
    item = table.items.insert(item, {type, std::string{head}, value.origin});
  }
  return assign(*item, rest, value);
}

Result<void> assign(Value& place, std::string_view path, const Value& value) {
  if (path.empty()) {
    std::string key = std::move(place.key);
    place = value;
    if (place.type == Value::Type::list) {
      for (Value& item : place.items) item.key = key;
    }
    place.key = std::move(key);
    return {};
  }
  if (place.type == Value::Type::list) return assign_in_list(place, path, value);
  if (place.type == Value::Type::table) return assign_in_table(place, path, value);
  return fail(ErrorCode::invalid_config, "{}: {} is a single value, with no {} in it", value.origin,
              quote(place.key), quote(path));
}

}  // namespace

Result<void> apply_override(Value& document, std::string_view assignment) {
  constexpr std::size_t longest_path = 200;
  const std::string origin = "--set " + printable(assignment);
  const std::size_t equals = assignment.find('=');
  const std::string_view path = trimmed(assignment.substr(0, equals));
  if (equals == assignment.npos || path.empty() || path.size() > longest_path) {
    return fail(ErrorCode::invalid_config, "{}: write KEY=VALUE, such as producer.rate=10", origin);
  }
  const Value value = TRY(parse_override_value(trimmed(assignment.substr(equals + 1)), origin));
  return assign(document, path, value);
}

}  // namespace reprise::sim
