// A command says once what it has found, and that is printed for people or as JSON. Text that comes
// from the cluster cannot drive a terminal in either.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/ids.hpp"

namespace reprise::cli {

struct Cell {
  using Numbers = std::vector<std::int64_t>;
  using Texts = std::vector<std::string>;

  Cell() = default;  // Unknown.
  Cell(bool truth) : content(truth) {}
  Cell(std::integral auto number) : content(static_cast<std::int64_t>(number)) {}
  Cell(std::string text) : content(std::move(text)) {}
  Cell(std::string_view text) : content(std::string{text}) {}
  Cell(const char* text) : content(std::string{text}) {}
  Cell(Texts texts) : content(std::move(texts)) {}
  Cell(const std::vector<NodeId>& nodes);

  template <class Tag, class Number>
  Cell(Id<Tag, Number> id) : Cell(id.known() ? Cell{id.value} : Cell{}) {}
  template <class T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell{*value} : Cell{}) {}

  std::variant<std::monostate, bool, std::int64_t, std::string, Numbers, Texts> content;
};

// Names are keys of JSON: "under_replicated".
using Facts = std::vector<std::pair<std::string, Cell>>;

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;

  void add(std::vector<Cell> row) { rows.push_back(std::move(row)); }
};

struct Findings {
  Facts facts;
  std::vector<std::pair<std::string, Table>> tables;
};

class Output {
 public:
  explicit Output(bool is_json) : is_json_(is_json) {}

  bool is_json() const { return is_json_; }

  // In JSON, an array of objects.
  void table(const Table& table) const;
  // In JSON, one object.
  void findings(const Findings& findings) const;
  // The sentence for people, or the facts for machines.
  void outcome(std::string_view sentence, const Facts& facts) const;
  // One of many, as KEY=VALUE or as a line of JSON.
  void line(const Facts& facts) const;

 private:
  bool is_json_;
};

// A line on standard error.
void remark(std::string_view text);

// "1 topic", "2 topics"
std::string count_of(std::int64_t count, std::string_view noun);

}  // namespace reprise::cli
