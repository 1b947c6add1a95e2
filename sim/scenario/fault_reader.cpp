#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "sim/cluster/wiretap.hpp"
#include "sim/scenario/plan_reader.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

constexpr auto faults_to_come = std::to_array<std::string_view>(
    {"pause", "wipe", "isolate", "partition", "lag", "drop-request", "drop-response",
     "delay-request", "slow-disk", "disk-full", "disk-error", "corrupt", "clock-skew", "clock-jump",
     "reassign", "elect"});

Result<Target> numbered_target(Target::Kind kind, std::string_view text, std::int64_t first,
                               std::int64_t count) {
  const std::size_t colon = text.find(':');
  const std::optional<std::int64_t> number = parse_integer(text.substr(colon + 1));
  if (number && *number >= first && *number < first + count) return Target{kind, *number};
  return fail(ErrorCode::invalid_config, "there is no {}: the scenario has {}, counted from {}",
              quote(text), count, first);
}

Result<Target> leader_target(std::string_view partition, const Plan& plan) {
  const std::size_t dash = std::min(partition.rfind('-'), partition.size());
  const std::string_view name = partition.substr(0, dash);
  const auto index = parse_integer(partition.substr(std::min(dash + 1, partition.size())));
  const auto topic = std::ranges::find(plan.topics, name, &TopicPlan::name);
  if (topic != plan.topics.end() && index && *index >= 0 && *index < topic->partitions) {
    return Target{.kind = Target::Kind::leader,
                  .partition = {topic->name, static_cast<std::int32_t>(*index)}};
  }
  return fail(ErrorCode::invalid_config,
              "the scenario has no partition {}: write leader:TOPIC-P, with P counted from 0",
              quote(partition));
}

Result<Target> parse_target(std::string_view text, const Plan& plan) {
  const std::string_view word = text.substr(0, text.find(':'));
  if (word == "follower" || word == "coordinator" || word == "app") {
    return fail(ErrorCode::invalid_config, "the target {} is not built yet: use broker:1",
                quote(word));
  }
  TRY(find_word(word, target_names, "target"));
  if (word == "broker") return numbered_target(Target::Kind::broker, text, 1, plan.brokers);
  if (word == "producer") {
    return numbered_target(Target::Kind::producer, text, 0, std::ssize(plan.producers));
  }
  if (word == "consumer") {
    return numbered_target(Target::Kind::consumer, text, 0, std::ssize(plan.consumers));
  }
  if (word == "leader") return leader_target(text.substr(text.find(':') + 1), plan);
  if (word != text) return fail(ErrorCode::invalid_config, "write {} with nothing after it", word);
  return Target{word == "all" ? Target::Kind::all : Target::Kind::controller};
}

Trigger read_trigger(const Section& section) {
  section.allow_only({"event", "api", "branch", "nth"});
  section.require("event", "\"response\"");
  const std::string word = section.text("event").value_or("");
  const auto index = section.accept("event", find_word(word, event_names, "event"));
  Trigger trigger{static_cast<EventKind>(index.value_or(0))};
  trigger.nth = section.integer("nth", 1, 1'000'000'000).value_or(1);

  if (const std::optional<std::string> api = section.text("api")) {
    if (trigger.event != EventKind::request && trigger.event != EventKind::response) {
      section.complain_at("api", "api goes only with the events request and response: remove it");
    }
    section.accept("api", find_word(*api, api_names(), "API"));
    trigger.subject = *api;
  }
  if (const std::optional<std::string> branch = section.text("branch")) {
    if (trigger.event != EventKind::reached) {
      section.complain_at("branch", "branch goes only with the event reached: remove it");
    }
    trigger.subject = *branch;
  }
  return trigger;
}

void read_timing(const Section& section, const Plan& plan, Fault& fault) {
  if (!section.has("on")) section.require("at", "\"10s\"");
  fault.at = section.duration("at", {}, longest_run).value_or(Duration{});
  if (fault.at >= plan.duration) {
    section.complain_at("at", fmt::format("the run is over by then: duration is {}",
                                          format_duration(plan.duration)));
  }
  if (const std::optional<Section> on = section.table("on")) fault.on = read_trigger(*on);
  fault.after = section.duration("after", {}, longest_run).value_or(Duration{});
  fault.length = section.duration("for", {}, longest_run);
}

void read_targets(const Section& section, const Plan& plan, Fault& fault) {
  if (const std::optional<std::string> target = section.text("target")) {
    fault.target = section.accept("target", parse_target(*target, plan)).value_or(Target{});
  }
  if (fault.kind == FaultKind::stop && is_client(fault.target)) {
    section.complain_at("target", "only a broker can be told to stop: use crash for a client");
  }
  for (const std::string& other : section.words("with")) {
    fault.with.push_back(section.accept("with", parse_target(other, plan)).value_or(Target{}));
  }
}

// The operator's topic may also be given as a target: leader:orders-0.
void read_operation(const Section& section, Scenario& scenario, Fault& fault) {
  fault.topic = read_topic_name(section, scenario.plan);
  fault.partition = section.integer("partition", 0, 999);
  if (fault.target.kind == Target::Kind::leader && !section.has("topic")) {
    fault.topic = fault.target.partition.topic;
    fault.partition = fault.partition.value_or(fault.target.partition.partition);
  }
  fault.percent = section.integer("percent", 0, 100).value_or(fault.percent);
  fault.count = section.integer("count", 1, 1000).value_or(fault.count);
  if (fault.kind == FaultKind::alter_config) section.require("config", "{ segment.bytes = 4096 }");
  fault.config = read_topic_config(section, scenario.notices);
}

std::vector<std::string_view> keys_of(FaultKind kind) {
  std::vector<std::string_view> keys{"do", "at", "on", "after", "target"};
  if (lasts(kind)) keys.emplace_back("for");
  if (strikes_links(kind)) keys.emplace_back("with");
  if (is_operators(kind)) keys.emplace_back("topic");
  if (kind == FaultKind::add_partitions) keys.emplace_back("count");
  if (kind == FaultKind::alter_config) keys.emplace_back("config");
  if (kind == FaultKind::trim) keys.insert(keys.end(), {"partition", "percent"});
  return keys;
}

}  // namespace

Result<FaultKind> find_fault(std::string_view name) {
  if (std::ranges::count(faults_to_come, name) > 0) {
    return fail(ErrorCode::invalid_config, "the fault {} is not built yet: use {}", quote(name),
                fmt::join(fault_names, ", "));
  }
  return static_cast<FaultKind>(TRY(find_word(name, fault_names, "fault")));
}

Fault read_fault(const Section& section, Scenario& scenario) {
  section.require("do", "\"crash\"");
  const std::string name = section.text("do").value_or("");
  Fault fault{section.accept("do", find_fault(name)).value_or(FaultKind::crash)};
  section.titled(fmt::format("a [[fault]] that does {}", name)).allow_only(keys_of(fault.kind));
  read_timing(section, scenario.plan, fault);
  read_targets(section, scenario.plan, fault);
  if (is_operators(fault.kind)) read_operation(section, scenario, fault);
  return fault;
}

}  // namespace reprise::sim
