#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/settings.hpp"
#include "core/env/clock.hpp"
#include "sim/scenario/document.hpp"

namespace reprise::sim {

// Reads one table of a scenario. A getter returns nothing if its key is missing or wrong. The first
// complaint sticks, for the whole document, so callers look for one only at the end.
class Section {
 public:
  using Keys = std::span<const std::string_view>;

  // `title` is for messages: "[[producer]]".
  Section(const Value& table, std::string title, std::optional<Error>& complaint);

  Section titled(std::string title) const { return {table_, std::move(title), complaint_}; }

  const Value* find(std::string_view key) const { return table_.find(key); }
  bool has(std::string_view key) const { return find(key) != nullptr; }
  const std::string& origin_of(std::string_view key) const;

  // Before all else, since a misspelt key would also be a missing one.
  void allow_only(Keys keys) const;
  void allow_only(std::initializer_list<std::string_view> keys) const { allow_only(Keys{keys}); }
  void require(std::string_view key, std::string_view example) const;

  std::optional<std::string> text(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<double> number(std::string_view key, double least, double most) const;
  std::optional<Duration> duration(std::string_view key, Duration least, Duration most) const;
  std::optional<std::uint64_t> seed(std::string_view key) const;
  // One word is taken for a list of one.
  std::vector<std::string> words(std::string_view key) const;
  // Kafka's settings, whose dotted names need no quotes. Of two with one name, the later wins.
  std::vector<SettingAssignment> settings(std::string_view key) const;

  std::optional<Section> table(std::string_view key) const;
  std::vector<Section> tables(std::string_view key, std::size_t most) const;

  void complain(Error error) const;
  // At the key, or at the table if it has no such key.
  void complain_at(std::string_view key, std::string_view message) const;
  // The value, or a complaint about the key with the error's message.
  template <class T>
  std::optional<T> accept(std::string_view key, const Result<T>& result) const {
    if (result) return *result;
    complain_at(key, result.error().message);
    return std::nullopt;
  }

 private:
  const Value* scalar(std::string_view key, std::initializer_list<Value::Type> types,
                      std::string_view wanted) const;
  void refuse(const Value& value, std::string_view wanted) const;
  void flatten(const Value& table, const std::string& prefix,
               std::vector<SettingAssignment>& out) const;

  const Value& table_;
  std::string title_;
  std::optional<Error>& complaint_;
};

}  // namespace reprise::sim
