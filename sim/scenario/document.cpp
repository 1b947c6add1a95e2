#include "sim/scenario/document.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "core/base/text.hpp"

namespace reprise::sim {
namespace {

Value convert(const toml::node& node, std::string_view key, std::string_view file_name) {
  Value value{.type = Value::Type::date,
              .key = std::string{key},
              .origin = fmt::format("{}:{}", printable(file_name), node.source().begin.line)};
  const auto set = [&](Value::Type type, std::string text) {
    value.type = type;
    value.text = std::move(text);
  };
  if (const auto* text = node.as_string()) set(Value::Type::string, text->get());
  if (const auto* whole = node.as_integer()) {
    set(Value::Type::integer, fmt::to_string(whole->get()));
  }
  if (const auto* real = node.as_floating_point()) {
    set(Value::Type::real, fmt::to_string(real->get()));
  }
  if (const auto* flag = node.as_boolean()) set(Value::Type::boolean, fmt::to_string(flag->get()));
  if (const auto* list = node.as_array()) {
    value.type = Value::Type::list;
    for (const toml::node& item : *list) value.items.push_back(convert(item, key, file_name));
  }
  if (const auto* table = node.as_table()) {
    value.type = Value::Type::table;
    for (const auto& [name, item] : *table) value.items.push_back(convert(item, name, file_name));
  }
  return value;
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

Result<Value> parse_document(std::string_view text, std::string_view file_name) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return fail(ErrorCode::invalid_config, "{}:1: this is UTF-16: save the file as UTF-8",
                printable(file_name));
  }
  try {
    return convert(toml::parse(text), "", file_name);
  } catch (const toml::parse_error& error) {
    return fail(ErrorCode::invalid_config, "{}:{}: this is not TOML: {}", printable(file_name),
                error.source().begin.line, printable(error.description()));
  }
}

}  // namespace reprise::sim
