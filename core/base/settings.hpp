// A setting is declared once, in a constant table, beside the member that it fills:
//
//   constexpr Declared<ProducerSettings> producer_table[] = {
//       {into<&ProducerSettings::linger>,
//        {.name = "linger.ms", .type = SettingType::int64, .fallback = "5", .least = 0,
//         .meaning = "How long a batch waits for more records."}},
//   };
//
// Parsing, validation, DescribeConfigs and the reference page all come from that.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.hpp"

namespace reprise {

using SettingValues = std::map<std::string, std::string, std::less<>>;

// Numbered as in DescribeConfigs.
enum class SettingType : std::int8_t {
  boolean = 1,
  string = 2,
  int32 = 3,
  int64 = 5,
  real = 6,
  list = 7,
  password = 9,  // Text that is never shown.
};

// Another name for a setting, perhaps in a coarser unit: log.retention.hours for retention.ms.
struct SettingAlias {
  std::string_view name;
  std::int64_t unit = 1;
};

struct Setting {
  std::string_view name;
  std::array<SettingAlias, 3> aliases{};  // The first one that is given wins.
  SettingType type = SettingType::string;
  std::optional<std::string_view> fallback;  // The default. Without one, the member is left alone.
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::string_view choices;  // A list of all that a string, or an item of a list, may be.
  std::string_view meaning;
  std::string_view ignored;   // Why the setting is accepted and has no effect.
  std::string_view honoured;  // A list of the values that have their effect nonetheless.

  std::span<const SettingAlias> other_names() const;
  // The same setting under that name, in its unit and with no default.
  Setting known_as(const SettingAlias& alias) const;
};

// The value in its one spelling (" TRUE" is "true"), or invalid_config saying what would do.
Result<std::string> parse_setting(const Setting& setting, std::string_view text);

// "true or false", "a whole number, at least 1"
std::string allowed_values(const Setting& setting);

// A sentence, if the value is accepted and has no effect.
std::optional<std::string> why_ignored(const Setting& setting, std::string_view text);

// The items between commas, trimmed. Empty ones are left out.
std::vector<std::string> list_items(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

// From what parse_setting() returns to a member.
void store_setting(bool& member, std::string_view value);
void store_setting(std::int32_t& member, std::string_view value);
void store_setting(std::int64_t& member, std::string_view value);
void store_setting(std::chrono::milliseconds& member, std::string_view value);
void store_setting(std::string& member, std::string_view value);
void store_setting(std::optional<std::string>& member, std::string_view value);  // Empty is none.
void store_setting(std::vector<std::string>& member, std::string_view value);

template <class Settings>
struct Declared {
  void (*store)(Settings&, std::string_view value) = nullptr;  // Null if no member holds it.
  Setting setting;
};

template <auto Member, class Settings>
void into(Settings& settings, std::string_view value) {
  store_setting(settings.*Member, value);
}

// What `values` has for the setting, under its name or an alias, parsed; else its default.
Result<std::optional<std::string>> value_of(const Setting& setting, const SettingValues& values);
// Only under an alias, and with no default.
Result<std::optional<std::string>> value_by_alias(const Setting& setting,
                                                  const SettingValues& values);

// Looks only at the names that the table declares. See nearest_name.hpp for the others.
template <class Settings>
Result<Settings> read_settings(std::span<const Declared<Settings>> table,
                               const SettingValues& values) {
  Settings settings{};
  for (const auto& [store, setting] : table) {
    const std::optional<std::string> value = TRY(value_of(setting, values));
    if (value && store != nullptr) store(settings, *value);
  }
  return settings;
}

template <class Settings, std::size_t Size>
Result<Settings> read_settings(const Declared<Settings> (&table)[Size],
                               const SettingValues& values) {
  return read_settings(std::span<const Declared<Settings>>{table}, values);
}

// One line of a file, one variable or one flag.
struct SettingAssignment {
  std::string key;
  std::string value;
  std::string origin;  // For messages: "server.properties:12", "KAFKA_NODE_ID", "--set".

  bool operator==(const SettingAssignment&) const = default;
};

}  // namespace reprise
