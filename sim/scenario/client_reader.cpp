// The tables of producers, consumers, pipelines and auditors.
#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/cluster/workloads.hpp"
#include "sim/scenario/plan_reader.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

constexpr std::int64_t largest_record = 16 << 20;
constexpr std::int64_t longest_odds = 1'000'000;
constexpr std::chrono::milliseconds shortest_time{1};

void refuse_without(const Section& section, std::string_view lacking,
                    std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (section.has(key)) section.complain_at(key, fmt::format("{} needs {}", key, lacking));
  }
}

ProducerPlan read_producer(const Section& section, const Plan& plan) {
  section.allow_only({"topic", "rate", "burst", "size", "large_size", "large_one_in", "start",
                      "lifetime", "keys", "tombstone_one_in", "hold", "abort_one_in",
                      "late_requests", "config"});
  ProducerPlan producer{read_topic_name(section, plan)};
  producer.rate = section.number("rate", 0.001, 100'000).value_or(producer.rate);
  producer.burst = section.integer("burst", 1, 10'000).value_or(producer.burst);
  producer.size = section.integer("size", 0, largest_record).value_or(producer.size);
  producer.large_size = section.integer("large_size", 0, largest_record).value_or(0);
  producer.large_one_in =
      section.integer("large_one_in", 1, longest_odds).value_or(producer.large_one_in);
  producer.start = section.duration("start", {}, plan.duration).value_or(Duration{});
  producer.lifetime = section.duration("lifetime", shortest_time, longest_run);
  producer.config = read_config(section, "config", client::check_producer_setting);
  section.accept("config", producer_settings(producer.config));

  producer.keys = section.integer("keys", 0, 1'000'000).value_or(0);
  producer.tombstone_one_in = section.integer("tombstone_one_in", 0, longest_odds).value_or(0);
  if (producer.keys == 0) refuse_without(section, "keys, as in keys = 10", {"tombstone_one_in"});
  producer.hold = section.duration("hold", {}, longest_run).value_or(Duration{});
  producer.abort_one_in = section.integer("abort_one_in", 0, longest_odds).value_or(0);
  if (!producer.is_transactional()) {
    refuse_without(section, "a transactional.id in config", {"hold", "abort_one_in"});
  }
  producer.late_requests = section.flag("late_requests");
  return producer;
}

// What consumers and pipelines have in common.
void read_membership(const Section& section, std::string_view config_key, ConsumerPlan& consumer) {
  consumer.group = section.text("group");
  if (consumer.group == "") section.complain_at("group", "a group needs a name");
  consumer.work = section.duration("work", {}, longest_run).value_or(Duration{});
  consumer.lifetime = section.duration("lifetime", shortest_time, longest_run);
  consumer.config = read_config(section, config_key, client::check_consumer_setting);
  if (consumer.config.contains("group.id")) {
    section.complain_at(config_key, R"(write group = "NAME" in place of group.id)");
  }
  section.accept(config_key, consumer_settings(consumer.config, consumer.group));
}

bool commits_automatically(const ConsumerPlan& consumer) {
  const auto settings = consumer_settings(consumer.config, consumer.group);
  return settings && settings->auto_commit;
}

ConsumerPlan read_consumer(const Section& section, const Plan& plan) {
  section.allow_only({"topic", "group", "commit", "work", "lifetime", "exactly_once", "no_gaps",
                      "hangs", "config"});
  ConsumerPlan consumer{read_topic_name(section, plan)};
  read_membership(section, "config", consumer);
  if (!consumer.group) {
    refuse_without(section, "a group", {"commit", "work", "exactly_once", "hangs"});
  }

  constexpr auto timings = std::to_array<std::string_view>({"after", "before"});
  const std::string timing = section.text("commit").value_or("after");
  section.accept("commit", find_word(timing, timings, "time to commit"));
  consumer.commits_first = timing == "before";
  if (consumer.commits_first && commits_automatically(consumer)) {
    section.complain_at("commit", "enable.auto.commit commits after the work: remove one of them");
  }
  consumer.claims_exactly_once = section.flag("exactly_once").value_or(false);
  consumer.claims_no_gaps = section.flag("no_gaps").value_or(false);
  consumer.hangs = section.flag("hangs").value_or(false);
  return consumer;
}

PipelinePlan read_pipeline(const Section& section, const Plan& plan) {
  section.allow_only({"from", "to", "group", "work", "lifetime", "abort_one_in", "late_requests",
                      "consumer", "producer"});
  section.require("to", "\"invoices\"");
  ConsumerPlan input{read_topic_name(section, plan, "from")};
  section.require("group", "\"billing\"");
  read_membership(section, "consumer", input);
  input.config.emplace("isolation.level", "read_committed");
  if (commits_automatically(input)) {
    section.complain_at("consumer", "a pipeline's transactions commit: remove enable.auto.commit");
  }

  ProducerPlan output{.topic = read_topic_name(section, plan, "to"), .size = 20};
  if (output.topic == input.topic) {
    section.complain_at("to", "a pipeline cannot write the topic that it reads");
  }
  output.abort_one_in = section.integer("abort_one_in", 0, longest_odds).value_or(0);
  if (output.abort_one_in == 1) {
    section.complain_at("abort_one_in", "a pipeline that always aborts never ends: use 2 or more");
  }
  output.late_requests = section.flag("late_requests");
  output.config = read_config(section, "producer", client::check_producer_setting);
  output.config.emplace("transactional.id", fmt::format("pipeline-{}", plan.pipelines.size()));
  section.accept("producer", producer_settings(output.config));
  return {std::move(input), std::move(output)};
}

AuditorPlan read_auditor(const Section& section, const Plan& plan) {
  section.allow_only({"topic", "every"});
  AuditorPlan auditor{read_topic_name(section, plan)};
  auditor.every = section.duration("every", shortest_time, longest_run).value_or(auditor.every);
  return auditor;
}

// The checkers judge a group as one reader.
void check_fellow_members(const Section& section, const Plan& plan) {
  const auto reads_committed = [](const ConsumerPlan& consumer) {
    const auto level = consumer.config.find("isolation.level");
    return level != consumer.config.end() && level->second == "read_committed";
  };
  const std::vector<const ConsumerPlan*> all = all_consumers(plan);
  const ConsumerPlan& newest = *all.back();
  const auto first = std::ranges::find(all, newest.group, &ConsumerPlan::group);
  if (!newest.group || *first == &newest) return;
  const bool joins_consumers =
      !plan.pipelines.empty() && first - all.begin() < std::ssize(plan.consumers);
  const bool claims_the_same = (*first)->claims_exactly_once == newest.claims_exactly_once &&
                               (*first)->claims_no_gaps == newest.claims_no_gaps;
  if (!joins_consumers && claims_the_same && reads_committed(**first) == reads_committed(newest)) {
    return;
  }
  section.complain_at("group",
                      fmt::format("the members of {} must all be consumers or all pipelines, "
                                  "and agree on exactly_once, no_gaps and isolation.level",
                                  quote(*newest.group)));
}

}  // namespace

void read_clients(const Section& root, Plan& plan) {
  for (const Section& section : root.tables("producer", most_tables)) {
    plan.producers.push_back(read_producer(section, plan));
  }
  for (const Section& section : root.tables("consumer", most_tables)) {
    plan.consumers.push_back(read_consumer(section, plan));
    check_fellow_members(section, plan);
  }
  for (const Section& section : root.tables("pipeline", most_tables)) {
    plan.pipelines.push_back(read_pipeline(section, plan));
    check_fellow_members(section, plan);
  }
  for (const Section& section : root.tables("auditor", most_tables)) {
    plan.auditors.push_back(read_auditor(section, plan));
  }
}

}  // namespace reprise::sim
