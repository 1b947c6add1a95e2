#include "sim/cluster/stage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "sim/cluster/app_examiner.hpp"
#include "sim/cluster/examiner.hpp"
#include "sim/cluster/warden.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration until_next_look = 100ms;

// A client may learn of a dead connection only when its request times out. The rest is for
// failing over, backoffs and catching up.
Time patience_for(const Plan& plan) {
  std::chrono::milliseconds slowest = 30s;
  for (const ProducerPlan* producer : all_producers(plan)) {
    const auto settings = producer_settings(producer->config).value();
    slowest = std::max(slowest, settings.client.request_timeout + settings.linger);
  }
  for (const ConsumerPlan* consumer : all_consumers(plan)) {
    const auto settings = consumer_settings(consumer->config, consumer->group).value();
    slowest = std::max(slowest, settings.client.request_timeout);
  }
  return std::min<Time>(slowest + std::max<Time>(30s, failover_time(plan)), 10min);
}

Subscription subscription_of(const std::string& reader, const ConsumerPlan& plan) {
  return {.reader = reader,
          .topic = plan.topic,
          .group = plan.group.value_or(""),
          .is_read_committed = consumer_settings(plan.config, plan.group)->reads_committed,
          .claims_exactly_once = plan.claims_exactly_once,
          .claims_no_gaps = plan.claims_no_gaps};
}

}  // namespace

Stage::Stage(const Plan& plan, const TrialOptions& options, const Guests& guests)
    : plan_(plan),
      cluster_({.brokers = static_cast<int>(plan.brokers),
                .controllers = static_cast<int>(plan.controllers),
                .voters = static_cast<int>(plan.voter_count()),
                .racks = static_cast<int>(plan.racks),
                .seed = options.seed,
                .config = broker_config_of(plan),
                .safeguards = options.safeguards,
                .log = options.log,
                .outside_addresses = guests.outside_addresses}),
      operator_(cluster_, plan),
      nemesis_(cluster_, clients_, operator_, plan),
      obligations_(cluster_, nemesis_, clients_, plan) {
  history_.patience = patience_for(plan);
  start_clients();
  if (plan.app) start_apps(guests.app);
  obligations_.enrol_members();
  nemesis_.on_change = [this] { follow_spells(); };
  keep_watch();
}

bool Stage::attempt(const std::function<void()>& steps) {
  if (has_failed_) return false;
  try {
    steps();
  } catch (const Failure& failure) {
    const bool is_assertion = failure.kind == Failure::Kind::invariant;
    auto& events = is_assertion ? history_.failed_assertions : history_.waits_given_up;
    events.push_back({world_.now(), failure.what()});
    has_failed_ = true;
  }
  return !has_failed_;
}

// Unless a fault comes first, which may well keep the cluster from ever being whole.
void Stage::await_opening() {
  const auto is_open = [&] {
    cluster_.look();
    return operator_.has_created_topics() && !cluster_.lookout().what_is_amiss();
  };
  const Time limit = std::min<Time>(plan_.duration, 10s);
  const auto is_struck = [&] { return !in_force_.empty(); };
  while (!is_open() && !is_struck() && world_.now() < limit) world_.run_until(is_struck, 5ms);
  admit_apps_once_topics_exist();
}

void Stage::see_apps_off(const std::function<bool()>& have_ended) {
  await_apps(cluster_, plan_, have_ended);
  for (Actor& app : clients_.apps) app.stop();
  world_.run_until([&] { return std::ranges::none_of(clients_.apps, &Actor::running); },
                   time_to_stop);
  for (Actor& app : clients_.apps) app.crash();
}

void Stage::wind_up(std::span<const std::string> topics_to_keep) {
  const bool is_whole = await_whole();
  if (!topics_to_keep.empty()) keep_contents(cluster_, topics_to_keep);
  examine(cluster_, plan_, clients_, is_whole);
  if (is_whole && await_whole()) history_.roll_call = cluster_.lookout().call_roll(world_.now());
  stop_nodes();
}

Trial Stage::close() {
  nemesis_.end_calm();
  obligations_.end_all();
  history_.strikes = nemesis_.strikes();
  Trial trial{.trace_hash = world_.trace_hash(),
              .simulated = world_.now(),
              .branches = world_.probes().counts()};
  world_.stop();
  trial.history = std::move(history_);
  if (plan_.app) forget_foreign_records(trial.history);
  return trial;
}

void Stage::start_apps(const Actor::Part& part) {
  for (std::int64_t index = 0; index < plan_.app->instances; ++index) {
    const std::string name = plan_.app->instances == 1 ? "app" : fmt::format("app {}", index);
    spare_if_asked(clients_.apps.emplace_back(world_, name, part), plan_.app->late_requests);
    clients_.apps.back().withhold();
  }
}

// Any sooner, and they might create the topics themselves, with other settings.
void Stage::admit_apps_once_topics_exist() {
  if (!operator_.has_created_topics() || std::exchange(are_apps_admitted_, true)) return;
  for (Actor& app : clients_.apps) app.release();
}

void Stage::start_clients() {
  for (const ProducerPlan& producer : plan_.producers) {
    const auto index = static_cast<int>(clients_.producers.size());
    clients_.producers.emplace_back(world_, fmt::format("producer {}", index),
                                    producer_part(cluster_, producer, index));
    spare_if_asked(clients_.producers.back(), producer.late_requests);
  }
  for (const ConsumerPlan& consumer : plan_.consumers) {
    const std::string name = fmt::format("consumer {}", clients_.consumers.size());
    clients_.consumers.emplace_back(world_, name, consumer_part(cluster_, consumer));
    history_.subscriptions.push_back(subscription_of(name, consumer));
  }
  for (const PipelinePlan& pipeline : plan_.pipelines) start_pipeline(pipeline);
  for (const AuditorPlan& auditor : plan_.auditors) {
    clients_.auditors.emplace_back(world_, fmt::format("auditor {}", clients_.auditors.size()),
                                   auditor_part(cluster_, auditor));
  }
  if (std::set<std::string> guarded = guarded_topics(plan_); !guarded.empty()) {
    clients_.auditors.emplace_back(world_, std::string{intruder_name},
                                   intruder_part(cluster_, std::move(guarded)));
  }
}

void Stage::start_pipeline(const PipelinePlan& pipeline) {
  const std::string name = fmt::format("pipeline {}", clients_.pipelines.size());
  const auto index = static_cast<int>(clients_.producers.size() + clients_.pipelines.size());
  clients_.pipelines.emplace_back(world_, name, pipeline_part(cluster_, pipeline, index));
  spare_if_asked(clients_.pipelines.back(), pipeline.output.late_requests);
  history_.pipeline_names[index] = name;
  history_.subscriptions.push_back(subscription_of(name, pipeline.input));
  history_.subscriptions.back().output = pipeline.output.topic;
}

void Stage::spare_if_asked(const Actor& client, std::optional<bool> late_requests) {
  Host* host = world_.network().find_host(client.machine().name());
  host->recalls_unread = !late_requests.value_or(true);
}

void Stage::follow_spells() {
  const std::deque<Spell>& spells = nemesis_.spells();
  for (; spells_seen_ < spells.size(); ++spells_seen_) {
    const Spell& spell = spells[spells_seen_];
    cluster_.on_fault_begun(spell.fault, spell.struck);
    in_force_.push_back(&spell);
  }
  for (const Spell* spell : in_force_) {
    if (spell->until) cluster_.on_fault_ended(spell->fault, spell->struck);
  }
  std::erase_if(in_force_, [](const Spell* spell) { return spell->until.has_value(); });
  obligations_.end_all();
  compare_clocks();
}

void Stage::keep_watch() {
  cluster_.look();
  admit_apps_once_topics_exist();
  obligations_.review(in_force_);
  compare_clocks();
  world_.after(until_next_look, [this] { keep_watch(); });
}

// A record is stamped by one clock, and ages by another. Those that run fast or slow do not wait
// for the next look.
void Stage::compare_clocks() {
  Duration drift{};
  for (const Spell* spell : in_force_) {
    if (spell->fault.kind != FaultKind::clock_skew) continue;
    drift += std::chrono::ceil<Duration>(until_next_look * std::abs(spell->fault.rate - 1));
  }
  for (std::deque<Actor>* actors : {&cluster_.nodes(), &clients_.producers, &clients_.pipelines}) {
    for (Actor& actor : *actors) {
      const Duration error = actor.machine().clock().wall_error();
      most_ahead_ = std::max(most_ahead_, error + drift);
      most_behind_ = std::max(most_behind_, drift - error);
    }
  }
  const Duration spread = most_ahead_ + most_behind_;
  std::vector<ClockSpread>& spreads = history_.clock_spreads;
  if (spread > (spreads.empty() ? 0s : spreads.back().spread)) {
    spreads.push_back({world_.now(), spread});
  }
}

bool Stage::await_whole() {
  const std::optional<std::string> amiss = cluster_.wait_until_whole(history_.patience);
  if (amiss) give_up("after healing, " + *amiss);
  return !amiss;
}

void Stage::stop_producers() {
  for (Actor& auditor : clients_.auditors) auditor.crash();
  for (Actor& producer : clients_.producers) producer.stop();
}

void Stage::end_load() {
  nemesis_.heal();
  stop_producers();
  const auto is_quiet = [&] {
    return operator_.idle() && std::ranges::none_of(clients_.producers, &Actor::running);
  };
  if (!world_.run_until(is_quiet, history_.patience)) {
    if (!operator_.idle()) give_up("after healing, the operator's request never succeeds");
    world_.machine("operator").crash();
    for (Actor& producer : clients_.producers) {
      if (producer.running()) give_up("after healing, " + producer.name() + " gets no answer");
      producer.crash();
    }
  }
  // For what was sent with weak acks, or given up on, to land.
  world_.run_for(2s);
}

void Stage::stop_nodes() {
  const std::size_t told = history_.events.size();
  for (Actor& node : cluster_.nodes()) node.stop();
  world_.run_until([&] { return std::ranges::none_of(cluster_.nodes(), &Actor::running); },
                   history_.patience);
  for (const Actor& node : cluster_.nodes()) {
    if (!node.running()) continue;
    history_.node_failures.push_back({world_.now(), node.name() + " does not stop"});
  }
  // How the nodes hand over to each other as they go is worth telling only if one fails to.
  if (history_.node_failures.empty()) history_.events.resize(told);
}

void Stage::give_up(std::string text) {
  history_.waits_given_up.push_back({world_.now(), std::move(text)});
}

}  // namespace reprise::sim
