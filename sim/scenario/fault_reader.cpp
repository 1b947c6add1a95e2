#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/controller/topic_name.hpp"
#include "sim/cluster/api_names.hpp"
#include "sim/scenario/fault_keys.hpp"
#include "sim/scenario/plan_reader.hpp"
#include "sim/scenario/target_reader.hpp"
#include "sim/scenario/words.hpp"
#include "sim/world/machine_clock.hpp"

namespace reprise::sim {
namespace {

constexpr std::int64_t most_times = 1'000'000'000;
constexpr std::int64_t most_bytes_of_a_fault = 1'000'000'000'000;

// Empty for "any".
std::optional<std::string> read_api(const Section& section) {
  std::optional<std::string> api = section.text("api");
  if (api == "any") return "";
  if (api) section.accept("api", find_word(*api, api_names(), "API"));
  return api;
}

void refuse_other_subjects(const Section& section, EventKind event) {
  constexpr std::pair<std::string_view, std::string_view> subjects[] = {
      {"api", "events request and response"}, {"branch", "event reached"}, {"of", "event elected"}};
  for (const auto& [key, events] : subjects) {
    if (!section.has(key) || key == subject_key_of(event)) continue;
    section.complain_at(key, fmt::format("{} goes only with the {}: remove it", key, events));
  }
}

Trigger read_trigger(const Section& section, const Plan& plan) {
  section.allow_only({"event", "api", "branch", "of", "node", "nth"});
  section.require("event", "\"response\"");
  const std::string word = section.text("event").value_or("");
  const auto index = section.accept("event", find_word(word, event_names, "event"));
  Trigger trigger{static_cast<EventKind>(index.value_or(0))};
  trigger.nth = section.integer("nth", 1, most_times).value_or(1);

  refuse_other_subjects(section, trigger.event);
  trigger.subject = read_api(section).value_or(section.text("branch").value_or(""));
  if (const std::optional<std::string> office = section.text("of")) {
    const bool is_controller = office == "controller";
    const auto partition =
        is_controller ? std::nullopt : section.accept("of", parse_partition(*office, plan));
    trigger.subject = partition ? to_string(*partition) : *office;
  }
  trigger.node = read_target(section, "node", plan);
  if (trigger.node && (is_client(*trigger.node) || trigger.node->kind == Target::Kind::event)) {
    section.complain_at("node", "events happen at nodes: name one, as in \"broker:1\"");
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
  if (const std::optional<Section> on = section.table("on")) fault.on = read_trigger(*on, plan);
  fault.after = section.duration("after", {}, longest_run).value_or(Duration{});
  fault.length = section.duration("for", {}, longest_run);
}

Target usual_target(FaultKind kind, const Plan& plan) {
  if (kind == FaultKind::add_broker) return {Target::Kind::broker, plan.brokers};
  if (strikes_requests(kind) && plan.nodes() > 1) return {Target::Kind::all};
  if (kind != FaultKind::lag || plan.topics.empty() || plan.brokers == 1) return {};
  return {.kind = Target::Kind::follower, .partition = {plan.topics.front().name, 0}};
}

void check_app_target(const Section& section, const AppPlan& app, FaultKind kind) {
  if (kind == FaultKind::corrupt || kind == FaultKind::lag || kind == FaultKind::add_broker) {
    section.complain_at("target", fmt::format("{} is for brokers: aim at one", name_of(kind)));
  }
  if (app.is_outside && (strikes_disks(kind) || strikes_clocks(kind) || kind == FaultKind::wipe)) {
    section.complain_at("target", "an outside program has its own disk and clock: aim at a node");
  }
}

void check_target(const Section& section, const Plan& plan, const Fault& fault) {
  const FaultKind kind = fault.kind;
  const Target& target = fault.target;
  if (target.kind == Target::Kind::app) return check_app_target(section, *plan.app, kind);
  if (kind == FaultKind::stop && is_client(target)) {
    section.complain_at("target", "only a broker can be told to stop: use crash for a client");
  }
  const bool needs_disk =
      strikes_disks(kind) || kind == FaultKind::wipe || kind == FaultKind::corrupt;
  if (needs_disk && is_client(target)) {
    section.complain_at("target", "a client keeps nothing on a disk: aim at a node");
  }
  if (kind == FaultKind::lag && (is_client(target) || plan.brokers == 1)) {
    section.complain_at("target", "only one of several brokers can lag: use slow-network");
  }
  if (kind != FaultKind::add_broker) return;
  const std::int64_t first = plan.controllers > 0 ? 1 : plan.voter_count() + 1;
  if (target.kind != Target::Kind::broker || target.number < first ||
      target.number > plan.brokers) {
    section.complain_at("target",
                        "only a broker:N that is no controller can be added later: count it in "
                        "brokers, and keep voters below its id");
  }
}

void read_parties(const Section& section, const Plan& plan, Fault& fault) {
  fault.target = read_target(section, "target", plan).value_or(usual_target(fault.kind, plan));
  fault.with = read_targets(section, "with", plan);
  fault.groups = read_groups(section, "groups", plan);
  fault.bridge = read_targets(section, "bridge", plan);
  check_target(section, plan, fault);
  if (section.has("groups") && (section.has("target") || section.has("with"))) {
    section.complain_at("groups", "groups takes the place of target and with: remove those");
  }

  const auto needs_event = [&](std::string_view key, const std::vector<Target>& targets) {
    if (fault.on || std::ranges::count(targets, Target::Kind::event, &Target::kind) == 0) return;
    section.complain_at(key, R"(the target "event" needs one: add on = { event = "response" })");
  };
  needs_event("target", {fault.target});
  needs_event("with", fault.with);
  needs_event("bridge", fault.bridge);
  for (const std::vector<Target>& group : fault.groups) needs_event("groups", group);
}

// A partition may also be given by the target: leader:orders-0.
void read_subject(const Section& section, const Plan& plan, Fault& fault) {
  fault.metadata = section.flag("metadata").value_or(false);
  if (fault.metadata && (section.has("topic") || section.has("partition"))) {
    section.complain_at("metadata", "the metadata log is no topic: remove topic and partition");
  }
  if (fault.metadata) return;
  if (is_operators(fault.kind) || section.has("topic")) {
    fault.topic = read_topic_name(section, plan);
  }
  fault.partition = section.integer("partition", 0, 999);
  if (names_partition(fault.target) && !section.has("topic")) {
    fault.topic = fault.target.partition.topic;
    fault.partition = fault.partition.value_or(fault.target.partition.partition);
  }
  if (is_operators(fault.kind) && is_internal_topic(fault.topic)) {
    section.complain_at("target", "the operator leaves internal topics alone: name a [[topic]]");
  }
}

void read_operation(const Section& section, Scenario& scenario, Fault& fault) {
  fault.percent = section.integer("percent", 0, 100).value_or(fault.percent);
  fault.count = section.integer("count", 1, 1000);
  if (fault.kind == FaultKind::alter_config) section.require("config", "{ segment.bytes = 4096 }");
  fault.config = read_topic_config(section, scenario.notices);
  fault.to = read_broker_ids(section, "to", scenario.plan);
  fault.bandwidth = section.integer("throttle", 1, most_bytes_of_a_fault);
  fault.cancel = section.flag("cancel").value_or(false);
  if (fault.cancel && (section.has("to") || section.has("throttle"))) {
    section.complain_at("cancel", "cancel starts no move: remove to and throttle");
  }
  fault.unclean = section.flag("unclean").value_or(false);
}

FailingOperations read_failing(const Section& section) {
  if (!section.has("fails")) return {};
  constexpr auto names = std::to_array<std::string_view>({"write", "sync", "read"});
  const std::vector<std::string> words = section.words("fails");
  for (const std::string& word : words) {
    section.accept("fails", find_word(word, names, "operation"));
  }
  if (words.empty()) section.complain_at("fails", "fails needs some of write, sync and read");
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  return {has("write"), has("sync"), has("read")};
}

HarmedFile read_harmed_file(const Section& section) {
  const std::string name = section.text("file").value_or("segment");
  const auto place = section.accept("file", find_word(name, harmed_file_names, "file"));
  return static_cast<HarmedFile>(place.value_or(0));
}

std::optional<Duration> read_offset(const Section& section) {
  const std::optional<std::string> text = section.text("offset");
  if (!text) return std::nullopt;
  const std::optional<Duration> offset = parse_offset(*text);
  if (offset && std::chrono::abs(*offset) <= std::chrono::hours{10'000}) return offset;
  section.complain_at("offset", fmt::format("offset cannot be {}: write a time from -10000h to "
                                            R"(10000h with its unit, as in "-10m")",
                                            quote(*text)));
  return std::nullopt;
}

// What a slow link or disk has under way keeps its delay when the run heals, so that is bounded.
void read_measures(const Section& section, Fault& fault) {
  const bool ends_on_healing = fault.kind == FaultKind::delay_request;
  fault.delay =
      section.duration("delay", {}, ends_on_healing ? longest_run : std::chrono::seconds{30});
  fault.bandwidth = section.integer("bandwidth", 1, most_bytes_of_a_fault);
  fault.one_way = section.flag("one_way").value_or(false);
  fault.api = read_api(section).value_or(fault.api);
  fault.count = section.integer("count", 1, most_times);
  fault.hang_up = section.flag("hang_up").value_or(false);
  fault.tail = section.flag("tail").value_or(false);
  fault.file = read_harmed_file(section);
  fault.unreadable = section.flag("unreadable").value_or(false);
  fault.free_bytes = section.integer("free", 0, most_bytes_of_a_fault).value_or(0);
  fault.failing = read_failing(section);
  fault.one_in = section.integer("one_in", 1, most_times).value_or(1);
  fault.rate = section.number("rate", MachineClock::least_rate, MachineClock::most_rate)
                   .value_or(fault.rate);
  fault.offset = read_offset(section);
}

}  // namespace

Result<FaultKind> find_fault(std::string_view name) {
  return static_cast<FaultKind>(TRY(find_word(name, fault_names, "fault")));
}

Fault read_fault(const Section& section, Scenario& scenario) {
  section.require("do", "\"crash\"");
  const std::string name = section.text("do").value_or("");
  Fault fault{section.accept("do", find_fault(name)).value_or(FaultKind::crash)};
  section.titled(fmt::format("a [[fault]] that does {}", name)).allow_only(keys_of(fault.kind));
  fault.guarded = section.flag("guarded").value_or(false);
  read_timing(section, scenario.plan, fault);
  read_parties(section, scenario.plan, fault);
  if (is_operators(fault.kind) || fault.kind == FaultKind::corrupt) {
    read_subject(section, scenario.plan, fault);
  }
  if (is_operators(fault.kind)) {
    read_operation(section, scenario, fault);
  } else {
    read_measures(section, fault);
  }
  return fault;
}

}  // namespace reprise::sim
