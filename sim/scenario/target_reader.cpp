#include "sim/scenario/target_reader.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/controller/topic_name.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

Result<Target> numbered_target(Target::Kind kind, std::string_view text, std::int64_t first,
                               std::int64_t count) {
  const std::size_t colon = text.find(':');
  const std::optional<std::int64_t> number = parse_integer(text.substr(colon + 1));
  if (number && *number >= first && *number < first + count) return Target{kind, *number};
  return fail(ErrorCode::invalid_config, "there is no {}: the scenario has {}, counted from {}",
              quote(text), count, first);
}

Result<Target> partition_target(Target::Kind kind, std::string_view text, const Plan& plan) {
  if (kind == Target::Kind::follower && plan.brokers == 1) {
    return fail(ErrorCode::invalid_config,
                "a lone broker has no follower: set brokers = 3 under [cluster]");
  }
  const std::size_t colon = text.find(':');
  const Result<TopicPartition> partition = parse_partition(text.substr(colon + 1), plan);
  if (partition) return Target{.kind = kind, .partition = *partition};
  return fail(ErrorCode::invalid_config, "{}: write {}:TOPIC-P, with P counted from 0",
              partition.error().message, text.substr(0, colon));
}

Result<Target> app_target(std::string_view text, const Plan& plan) {
  if (!plan.app) {
    return Error{ErrorCode::invalid_config, "app needs a program to test: use reprise sim serve"};
  }
  return numbered_target(Target::Kind::app, text == "app" ? "app:0" : text, 0, plan.app->instances);
}

// An app may use any group or transactional id.
Result<Target> keyed_target(Target::Kind kind, std::string_view text, const Plan& plan) {
  const std::size_t colon = text.find(':');
  const std::string_view key = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if (!plan.app || key.empty()) {
    const bool is_group = kind == Target::Kind::coordinator;
    const std::vector<std::string> keys = is_group ? groups_of(plan) : transactional_ids_of(plan);
    const std::vector<std::string_view> known{keys.begin(), keys.end()};
    TRY(find_word(key, known,
                  is_group ? "group of this scenario" : "transactional.id of this scenario"));
  }
  return Target{.kind = kind, .key = std::string{key}};
}

Result<Target> parse_target(std::string_view text, const Plan& plan) {
  const std::string_view word = text.substr(0, text.find(':'));
  const auto kind = static_cast<Target::Kind>(TRY(find_word(word, target_names, "target")));
  switch (kind) {
    case Target::Kind::broker:
      return numbered_target(kind, text, 1, plan.nodes());
    case Target::Kind::producer:
      return numbered_target(kind, text, 0, std::ssize(plan.producers));
    case Target::Kind::consumer:
      return numbered_target(kind, text, 0, std::ssize(plan.consumers));
    case Target::Kind::pipeline:
      return numbered_target(kind, text, 0, std::ssize(plan.pipelines));
    case Target::Kind::app:
      return app_target(text, plan);
    case Target::Kind::coordinator:
    case Target::Kind::txn_coordinator:
      return keyed_target(kind, text, plan);
    case Target::Kind::leader:
    case Target::Kind::follower:
      return partition_target(kind, text, plan);
    default:
      if (word == text) return Target{kind};
      return fail(ErrorCode::invalid_config, "write {} with nothing after it", word);
  }
}

// A value that is no list is taken for a list of one; and from the command line, "a,b" for two.
std::vector<std::string> items_of(const Value& value) {
  if (value.type != Value::Type::list) return list_items(value.text);
  std::vector<std::string> items;
  items.reserve(value.items.size());
  for (const Value& item : value.items) items.push_back(item.text);
  return items;
}

std::vector<Target> parse_targets(const Section& section, std::string_view key,
                                  const std::vector<std::string>& words, const Plan& plan) {
  std::vector<Target> targets;
  for (const std::string& word : words) {
    if (auto target = section.accept(key, parse_target(word, plan))) targets.push_back(*target);
  }
  return targets;
}

}  // namespace

Result<TopicPartition> parse_partition(std::string_view text, const Plan& plan) {
  const std::size_t dash = std::min(text.rfind('-'), text.size());
  const auto index = parse_integer(text.substr(std::min(dash + 1, text.size())));
  const std::string_view name = text.substr(0, dash);
  const auto topic = std::ranges::find(plan.topics, name, &TopicPlan::name);
  std::int64_t partitions = topic == plan.topics.end() ? 0 : topic->partitions;
  if (is_internal_topic(name)) partitions = std::numeric_limits<std::int32_t>::max();
  if (index && *index >= 0 && *index < partitions) {
    return TopicPartition{std::string{name}, static_cast<std::int32_t>(*index)};
  }
  return fail(ErrorCode::invalid_config, "the scenario has no partition {}", quote(text));
}

std::optional<Target> read_target(const Section& section, std::string_view key, const Plan& plan) {
  const std::optional<std::string> text = section.text(key);
  return text ? section.accept(key, parse_target(*text, plan)) : std::nullopt;
}

std::vector<Target> read_targets(const Section& section, std::string_view key, const Plan& plan) {
  return parse_targets(section, key, section.words(key), plan);
}

std::vector<std::vector<Target>> read_groups(const Section& section, std::string_view key,
                                             const Plan& plan) {
  const Value* list = section.find(key);
  if (list == nullptr) return {};
  std::vector<std::vector<Target>> groups;
  groups.reserve(list->items.size());
  for (const Value& group : list->items) {
    groups.push_back(parse_targets(section, key, items_of(group), plan));
  }
  const bool has_empty = std::ranges::any_of(groups, &std::vector<Target>::empty);
  if (list->type != Value::Type::list || groups.size() < 2 || has_empty) {
    section.complain_at(key, fmt::format("{} needs two or more lists of targets, as in {}", key,
                                         R"([["broker:1"], ["broker:2", "broker:3"]])"));
  }
  return groups;
}

std::vector<std::int64_t> read_broker_ids(const Section& section, std::string_view key,
                                          const Plan& plan) {
  const Value* list = section.find(key);
  if (list == nullptr) return {};
  const std::vector<std::string> items = items_of(*list);
  std::vector<std::int64_t> ids;
  for (const std::string& item : items) {
    const std::int64_t id = parse_integer(item).value_or(0);
    if (id >= 1 && id <= plan.brokers && std::ranges::count(ids, id) == 0) ids.push_back(id);
  }
  if (ids.empty() || ids.size() < items.size()) {
    section.complain_at(key, fmt::format("{} needs a list of different brokers' ids, from 1 to {}",
                                         key, plan.brokers));
  }
  return ids;
}

}  // namespace reprise::sim
