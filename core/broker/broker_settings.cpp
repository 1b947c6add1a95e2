#include "core/broker/broker_settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/access/tls_settings.hpp"
#include "core/base/nearest_name.hpp"
#include "core/base/text.hpp"
#include "core/broker/given_settings.hpp"
#include "core/broker/ignored_settings.hpp"
#include "core/broker/listener_settings.hpp"
#include "core/broker/quorum_settings.hpp"
#include "core/broker/security_settings.hpp"
#include "core/metadata/topic_settings.hpp"

namespace reprise {
namespace {

void for_each_fixed_setting(const auto& visit) {
  const auto visit_all = [&](auto table) {
    for (const auto& [store, setting] : table) visit(setting);
  };
  visit_all(declared_broker_settings());
  visit_all(declared_group_settings());
  visit_all(declared_txn_settings());
  visit_all(declared_cleaner_settings());
  visit_all(declared_access_settings());
  visit_all(declared_security_settings());
  visit_all(declared_tls_settings());
}

// For each declared setting, the broker names that it has, strongest first.
std::vector<std::vector<std::string_view>> names_by_setting() {
  std::vector<std::vector<std::string_view>> all;
  const auto add = [&](std::vector<std::string_view> names, const Setting& setting) {
    for (const SettingAlias& alias : setting.other_names()) names.push_back(alias.name);
    all.push_back(std::move(names));
  };
  for (const Setting& setting : fixed_broker_settings()) add({setting.name}, setting);
  for (const auto& [store, setting] : declared_topic_settings()) add({}, setting);
  for (const auto& [store, setting] : declared_throttle_settings()) add({setting.name}, setting);
  return all;
}

Result<void> check_each_value(const GivenSettings& given) {
  for (const auto& [key, value] : given.values()) {
    const std::optional<Setting> setting = find_broker_setting(key);
    if (!setting) continue;
    if (const Result<std::string> parsed = parse_setting(*setting, value); !parsed) {
      return fail(parsed.code(), "{}: {}", given.origin_of(key), parsed.error().message);
    }
  }
  return {};
}

Result<AccessSettings> read_access(const GivenSettings& given) {
  AccessSettings access = TRY(read_settings(declared_access_settings(), given.values()));
  constexpr std::string_view authorizer_key = "authorizer.class.name";
  constexpr std::string_view standard = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
  const std::string authorizer{given.text(authorizer_key)};
  if (access.is_enforced && authorizer != standard && authorizer != "StandardAuthorizer") {
    return given.refuse(authorizer_key, "cannot be {}, as Reprise loads no Java classes: use {}",
                        quote(authorizer), standard);
  }
  for (const std::string& user : access.super_users) {
    if (user.starts_with("User:")) continue;
    return given.refuse("super.users", "cannot hold {}: write User:NAME;User:OTHER", quote(user));
  }
  constexpr std::string_view limits_key = "max.connections.per.ip.overrides";
  const auto limits = parse_host_limits(given.text(limits_key));
  if (!limits) return given.refuse(limits_key, "{}", limits.error().message);
  access.max_connections_of_host = *limits;
  return access;
}

Result<void> require_one_node_id(const GivenSettings& given) {
  if (!given.has("node.id") || !given.has("broker.id")) return {};
  if (parse_integer(given.text("node.id")) == parse_integer(given.text("broker.id"))) return {};
  return given.refuse("broker.id", "differs from node.id ({}): remove one of them",
                      given.origin_of("node.id"));
}

Result<void> require_one_folder(const GivenSettings& given) {
  const std::string_view key =
      given.has("log.dir") && !given.has("log.dirs") ? "log.dir" : "log.dirs";
  const std::size_t count = given.items(key).size();
  if (count == 0) return given.refuse(key, "is empty: name the folder for this node's data");
  if (count == 1) return {};
  return given.refuse(key,
                      "names {} folders, but a node has one: join the disks with RAID or LVM, and "
                      "name one folder",
                      count);
}

Result<BrokerSettings> read_broker_settings(const GivenSettings& given) {
  TRY(check_each_value(given));
  TRY(require_one_node_id(given));
  TRY(require_one_folder(given));
  BrokerSettings settings = TRY(read_settings(declared_broker_settings(), given.values()));
  settings.groups = TRY(read_settings(declared_group_settings(), given.values()));
  settings.transactions = TRY(read_settings(declared_txn_settings(), given.values()));
  settings.cleaner = TRY(read_settings(declared_cleaner_settings(), given.values()));
  settings.access = TRY(read_access(given));
  settings.listeners = TRY(read_listeners(given));
  TRY(read_http_listener(given, settings));
  settings.values = given.values();
  TRY(read_place_in_cluster(given, settings));
  settings.inter_broker_listener = TRY(read_inter_broker_listener(given, settings.listeners));
  TRY(read_security(given, settings));
  return settings;
}

// Names only: among these are passwords.
void note_ignored(const GivenSettings& given, IgnoredBecause reason, std::string_view words,
                  std::vector<std::string>& notices) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : given.values()) {
    if (find_ignored_setting(key) != reason || find_listener_override(key)) continue;
    keys.push_back(printable(key));
  }
  if (!keys.empty()) notices.push_back(fmt::format("{}: {}", words, fmt::join(keys, ", ")));
}

void note_overridden_aliases(const GivenSettings& given, std::vector<std::string>& notices) {
  for (std::vector<std::string_view>& names : names_by_setting()) {
    std::erase_if(names, [&](std::string_view name) { return !given.has(name); });
    for (std::size_t i = 1; i < names.size(); ++i) {
      notices.push_back(given.about(names[i], "is ignored, because {} is set ({})", names[0],
                                    given.origin_of(names[0])));
    }
  }
}

std::vector<std::string> notices_about(const GivenSettings& given) {
  std::vector<std::string> notices;
  note_ignored(given, IgnoredBecause::java_only, "ignored, because they only tune Kafka's JVM code",
               notices);
  note_ignored(given, IgnoredBecause::not_built,
               "ignored, because what they configure is not built yet", notices);
  for (const auto& [key, value] : given.values()) {
    const std::optional<Setting> setting = find_dynamic_broker_setting(key);
    if (const auto sentence = setting ? why_ignored(*setting, value) : std::nullopt) {
      notices.push_back(fmt::format("{}: {}", given.origin_of(key), *sentence));
    }
  }
  note_overridden_aliases(given, notices);
  if (constexpr std::string_view key = "controller.quorum.bootstrap.servers";
      !given.text(key).empty() && !given.text("controller.quorum.voters").empty()) {
    notices.push_back(given.about(key, "is ignored, because controller.quorum.voters is set ({})",
                                  given.origin_of("controller.quorum.voters")));
  }
  return notices;
}

std::string suggest_broker_setting(std::string_view unknown) {
  const Setting* for_topics = find_topic_setting(unknown);
  if (for_topics != nullptr && !for_topics->other_names().empty()) {
    return fmt::format("; did you mean {}?", for_topics->other_names().front().name);
  }
  std::vector<std::vector<std::string_view>> groups = names_by_setting();
  groups.push_back(ignored_setting_names(IgnoredBecause::java_only));
  groups.push_back(ignored_setting_names(IgnoredBecause::not_built));
  std::vector<std::string_view> known;
  for (const auto& names : groups) known.insert(known.end(), names.begin(), names.end());
  return suggest_nearest_name(unknown, known);
}

// Other formats would have removed or replaced these.
bool has_foreign_syntax(std::string_view value) {
  const auto holds = [&](std::string_view part) { return value.find(part) != std::string::npos; };
  return value.starts_with('"') || value.starts_with('\'') || holds(" #") || holds("${");
}

bool may_be_shown(std::string_view key) {
  const std::optional<Setting> setting = find_broker_setting(key);
  return setting && setting->type != SettingType::password;
}

// With these the wrong way round, a node that is well is taken for one that has failed.
void warn_of_short_timeouts(const GivenSettings& given, std::vector<std::string>& warnings) {
  constexpr std::pair<std::string_view, std::string_view> pauses_and_timeouts[] = {
      {"broker.heartbeat.interval.ms", "broker.session.timeout.ms"},
      {"replica.fetch.wait.max.ms", "replica.lag.time.max.ms"},
      {"replica.fetch.wait.max.ms", "replica.socket.timeout.ms"},
  };
  for (const auto& [pause, timeout] : pauses_and_timeouts) {
    if (parse_integer(given.text(pause)) < parse_integer(given.text(timeout))) continue;
    warnings.push_back(given.about(timeout, "is no longer than {} ({}): raise it, or lower that",
                                   pause, given.origin_of(pause)));
  }
}

std::vector<std::string> warnings_about(const GivenSettings& given,
                                        const BrokerSettings& settings) {
  std::vector<std::string> warnings;
  for (const auto& [key, value] : given.values()) {
    if (!is_broker_setting(key)) {
      warnings.push_back(fmt::format("{}: unknown setting {} is ignored{}", given.origin_of(key),
                                     quote(key), suggest_broker_setting(key)));
    } else if (may_be_shown(key) && has_foreign_syntax(value)) {
      warnings.push_back(
          given.about(key, "is {} to the letter: quotes, # and ${{...}} mean nothing in a value",
                      quote(value)));
    }
  }
  warn_of_short_timeouts(given, warnings);
  warn_of_security(given, settings, warnings);
  return warnings;
}

}  // namespace

Result<LoadedSettings> load_broker_settings(std::span<const SettingAssignment> assignments) {
  const GivenSettings given{assignments};
  const BrokerSettings settings = TRY(read_broker_settings(given));
  return LoadedSettings{settings, notices_about(given), warnings_about(given, settings)};
}

std::vector<Setting> fixed_broker_settings() {
  std::vector<Setting> all;
  for_each_fixed_setting([&](const Setting& setting) { all.push_back(setting); });
  std::ranges::sort(all, {}, &Setting::name);
  return all;
}

std::optional<Setting> find_broker_setting(std::string_view name) {
  std::optional<Setting> found;
  for_each_fixed_setting([&](const Setting& setting) {
    if (setting.name == name) found = setting;
    for (const SettingAlias& alias : setting.other_names()) {
      if (alias.name == name) found = setting.known_as(alias);
    }
  });
  if (!found) found = find_listener_override(name);
  return found ? found : find_dynamic_broker_setting(name);
}

bool is_broker_setting(std::string_view key) {
  return find_broker_setting(key) || find_ignored_setting(key);
}

}  // namespace reprise
