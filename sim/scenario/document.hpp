#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.hpp"

namespace reprise::sim {

// A TOML value, which knows where it was written.
struct Value {
  enum class Type {
    string,
    integer,
    real,
    boolean,
    date,
    list,
    table,
    untyped,  // From the command line, where nobody quotes a string.
  };

  Type type = Type::table;
  std::string key;     // Its own in a table, or that of its list.
  std::string origin;  // "chaos.toml:12", "--set duration=5s"
  std::string text;
  std::vector<Value> items;

  const Value* find(std::string_view name) const;
};

Result<Value> parse_document(std::string_view text, std::string_view file_name);

// "producer.0.rate=10". Without its number, a path reaches every table of a list. All that follows
// "config." is the name of one setting.
Result<void> apply_override(Value& document, std::string_view assignment);

}  // namespace reprise::sim
