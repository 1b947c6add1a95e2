#include "real/cli/settings_reference.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/broker/broker_settings.hpp"
#include "core/broker/ignored_settings.hpp"
#include "core/metadata/topic_settings.hpp"
#include "real/cli/exit_status.hpp"

namespace reprise::cli {
namespace {

std::vector<Setting> settings_in(auto table) {
  std::vector<Setting> settings;
  settings.reserve(table.size());
  for (const auto& [store, setting] : table) settings.push_back(setting);
  return settings;
}

std::vector<std::string_view> aliases_of(const Setting& setting) {
  std::vector<std::string_view> names;
  for (const SettingAlias& alias : setting.other_names()) names.push_back(alias.name);
  return names;
}

std::string as_code(const auto& words) {
  return words.empty() ? "" : fmt::format("`{}`", fmt::join(words, "`, `"));
}

std::string default_cell(const Setting& setting) {
  if (!setting.fallback) return "not set";
  return setting.fallback->empty() ? "empty" : fmt::format("`{}`", *setting.fallback);
}

std::string meaning_cell(const Setting& setting) {
  if (setting.ignored.empty()) return std::string{setting.meaning};
  const std::string verdict =
      setting.honoured.empty()
          ? "Ignored"
          : fmt::format("Only {} is honoured", as_code(list_items(setting.honoured)));
  return fmt::format("{} **{}:** {}.", setting.meaning, verdict, setting.ignored);
}

void print_settings_table(std::string_view title, std::string_view aliases_title,
                          const std::vector<Setting>& table) {
  fmt::print("## {}\n\n| Name | {} | Default | Values | Meaning |\n|---|---|---|---|---|\n", title,
             aliases_title);
  for (const Setting& setting : table) {
    fmt::print("| `{}` | {} | {} | {} | {} |\n", setting.name, as_code(aliases_of(setting)),
               default_cell(setting), allowed_values(setting), meaning_cell(setting));
  }
  fmt::print("\n");
}

void print_markdown_reference() {
  print_settings_table("Broker settings", "Also", fixed_broker_settings());
  print_settings_table("Topic settings", "Default for all topics",
                       settings_in(declared_topic_settings()));
  print_settings_table("Broker settings for throttling", "Also",
                       settings_in(declared_throttle_settings()));
  fmt::print("## Ignored broker settings\n\nThese only tune Kafka's JVM code:\n\n{}\n\n",
             as_code(ignored_setting_names(IgnoredBecause::java_only)));
  fmt::print("What these configure is not built yet:\n\n{}\n",
             as_code(ignored_setting_names(IgnoredBecause::not_built)));
}

nlohmann::json settings_as_json(const std::vector<Setting>& table) {
  nlohmann::json all = nlohmann::json::array();
  for (const Setting& setting : table) {
    nlohmann::json one{{"name", setting.name},       {"aliases", aliases_of(setting)},
                       {"default", nullptr},         {"values", allowed_values(setting)},
                       {"meaning", setting.meaning}, {"ignored_because", nullptr}};
    if (setting.fallback) one["default"] = *setting.fallback;
    if (!setting.ignored.empty()) one["ignored_because"] = setting.ignored;
    if (!setting.honoured.empty()) one["honoured_values"] = list_items(setting.honoured);
    all.push_back(std::move(one));
  }
  return all;
}

void print_json_reference() {
  const nlohmann::json reference{
      {"broker", settings_as_json(fixed_broker_settings())},
      {"topic", settings_as_json(settings_in(declared_topic_settings()))},
      {"throttle", settings_as_json(settings_in(declared_throttle_settings()))},
      {"java_only", ignored_setting_names(IgnoredBecause::java_only)},
      {"not_built", ignored_setting_names(IgnoredBecause::not_built)}};
  fmt::print("{}\n", reference.dump());
}

}  // namespace

int print_settings_reference(bool json) {
  if (json) {
    print_json_reference();
  } else {
    print_markdown_reference();
  }
  return exit_fine;
}

}  // namespace reprise::cli
