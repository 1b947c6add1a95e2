#include "real/commands/output.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"

namespace reprise::cli {
namespace {

struct CellAsText {
  std::string operator()(std::monostate) const { return "-"; }
  std::string operator()(bool truth) const { return truth ? "yes" : "no"; }
  std::string operator()(std::int64_t number) const { return fmt::to_string(number); }
  std::string operator()(const std::string& text) const { return text.empty() ? "-" : text; }
  std::string operator()(const Cell::Numbers& all) const { return joined(all, ","); }
  std::string operator()(const Cell::Texts& all) const { return joined(all, ", "); }

  static std::string joined(const auto& all, std::string_view between) {
    return all.empty() ? "-" : fmt::to_string(fmt::join(all, between));
  }
};

struct CellAsJson {
  nlohmann::ordered_json operator()(std::monostate) const { return nullptr; }
  nlohmann::ordered_json operator()(const auto& content) const { return content; }
};

std::string text_of(const Cell& cell) {
  return printable(std::visit(CellAsText{}, cell.content));
}

nlohmann::ordered_json json_of(const Facts& facts) {
  auto object = nlohmann::ordered_json::object();
  for (const auto& [name, cell] : facts) object[name] = std::visit(CellAsJson{}, cell.content);
  return object;
}

nlohmann::ordered_json json_of(const Table& table) {
  auto array = nlohmann::ordered_json::array();
  for (const std::vector<Cell>& row : table.rows) {
    Facts facts;
    for (std::size_t i = 0; i < row.size(); ++i) facts.emplace_back(table.columns.at(i), row[i]);
    array.push_back(json_of(facts));
  }
  return array;
}

// In ASCII, because JSON by itself lets some control characters through.
void print_json(const nlohmann::ordered_json& json) {
  fmt::print("{}\n", json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

void print_aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:<{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

std::string heading_of(std::string name) {
  for (char& letter : name) letter = letter == '_' ? '-' : static_cast<char>(std::toupper(letter));
  return name;
}

void print_table(const Table& table) {
  std::vector<std::vector<std::string>> rows(1);
  for (const std::string& name : table.columns) rows.back().push_back(heading_of(name));
  for (const std::vector<Cell>& row : table.rows) {
    rows.emplace_back();
    for (const Cell& cell : row) rows.back().push_back(text_of(cell));
  }
  print_aligned(rows);
}

}  // namespace

Cell::Cell(const std::vector<NodeId>& nodes) {
  Numbers& numbers = content.emplace<Numbers>();
  for (const NodeId node : nodes) numbers.push_back(node.value);
}

void Output::table(const Table& table) const {
  if (is_json_) return print_json(json_of(table));
  print_table(table);
}

void Output::findings(const Findings& findings) const {
  if (is_json_) {
    nlohmann::ordered_json object = json_of(findings.facts);
    for (const auto& [name, table] : findings.tables) object[name] = json_of(table);
    return print_json(object);
  }
  std::vector<std::vector<std::string>> rows;
  rows.reserve(findings.facts.size());
  for (const auto& [name, cell] : findings.facts) rows.push_back({heading_of(name), text_of(cell)});
  print_aligned(rows);
  for (const auto& [name, table] : findings.tables) {
    if (table.rows.empty()) continue;
    fmt::print("\n");
    print_table(table);
  }
}

void Output::outcome(std::string_view sentence, const Facts& facts) const {
  if (is_json_) return print_json(json_of(facts));
  fmt::print("{}\n", printable(sentence));
}

void Output::line(const Facts& facts) const {
  if (is_json_) return print_json(json_of(facts));
  std::vector<std::string> pairs;
  pairs.reserve(facts.size());
  for (const auto& [name, cell] : facts) pairs.push_back(name + "=" + text_of(cell));
  fmt::print("{}\n", fmt::join(pairs, " "));
}

void remark(std::string_view text) {
  fmt::print(stderr, "{}\n", printable(text));
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace reprise::cli
