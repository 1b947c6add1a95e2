#include "sim/cluster/trial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "sim/cluster/examiner.hpp"
#include "sim/cluster/nemesis.hpp"
#include "sim/cluster/obligations.hpp"
#include "sim/cluster/operator.hpp"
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

class Stage {
 public:
  Stage(const Plan& plan, const TrialOptions& options)
      : plan_(plan),
        cluster_({.brokers = static_cast<int>(plan.brokers),
                  .controllers = static_cast<int>(plan.controllers),
                  .voters = static_cast<int>(plan.voter_count()),
                  .racks = static_cast<int>(plan.racks),
                  .seed = options.seed,
                  .config = plan.config,
                  .safeguards = options.safeguards,
                  .log = options.log}),
        operator_(cluster_, plan),
        nemesis_(cluster_, clients_, operator_, plan),
        obligations_(cluster_, nemesis_, clients_, plan) {
    history_.patience = patience_for(plan);
    start_clients();
    obligations_.enrol_members();
    nemesis_.on_change = [this] { follow_spells(); };
    keep_watch();
  }

  Trial play() {
    try {
      world_.run_for(plan_.duration);
      settle();
      const bool is_whole = await_whole();
      examine(cluster_, plan_, clients_, is_whole);
      if (is_whole && await_whole()) {
        history_.roll_call = cluster_.lookout().call_roll(world_.now());
      }
      stop_nodes();
    } catch (const Failure& failure) {
      const bool is_assertion = failure.kind == Failure::Kind::invariant;
      auto& events = is_assertion ? history_.failed_assertions : history_.waits_given_up;
      events.push_back({world_.now(), failure.what()});
    }
    nemesis_.end_calm();
    obligations_.end_all();
    history_.strikes = nemesis_.strikes();
    Trial trial{.trace_hash = world_.trace_hash(),
                .simulated = world_.now(),
                .branches = world_.probes().counts()};
    world_.stop();
    trial.history = std::move(history_);
    return trial;
  }

 private:
  void start_clients() {
    for (const ProducerPlan& producer : plan_.producers) {
      const auto index = static_cast<int>(clients_.producers.size());
      clients_.producers.emplace_back(world_, fmt::format("producer {}", index),
                                      producer_part(cluster_, producer, index));
      spare_if_asked(clients_.producers.back(), producer);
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
  }

  void start_pipeline(const PipelinePlan& pipeline) {
    const std::string name = fmt::format("pipeline {}", clients_.pipelines.size());
    const auto index = static_cast<int>(clients_.producers.size() + clients_.pipelines.size());
    clients_.pipelines.emplace_back(world_, name, pipeline_part(cluster_, pipeline, index));
    spare_if_asked(clients_.pipelines.back(), pipeline.output);
    history_.pipeline_names[index] = name;
    history_.subscriptions.push_back(subscription_of(name, pipeline.input));
    history_.subscriptions.back().output = pipeline.output.topic;
  }

  void spare_if_asked(const Actor& client, const ProducerPlan& producer) {
    Host* host = world_.network().find_host(client.machine().name());
    host->recalls_unread = !producer.late_requests.value_or(true);
  }

  void follow_spells() {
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

  void keep_watch() {
    cluster_.look();
    obligations_.review(in_force_);
    compare_clocks();
    world_.after(until_next_look, [this] { keep_watch(); });
  }

  // A record is stamped by one clock, and ages by another. Those that run fast or slow do not wait
  // for the next look.
  void compare_clocks() {
    Duration drift{};
    for (const Spell* spell : in_force_) {
      if (spell->fault.kind != FaultKind::clock_skew) continue;
      drift += std::chrono::ceil<Duration>(until_next_look * std::abs(spell->fault.rate - 1));
    }
    for (std::deque<Actor>* actors :
         {&cluster_.nodes(), &clients_.producers, &clients_.pipelines}) {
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

  bool await_whole() {
    const std::optional<std::string> amiss = cluster_.wait_until_whole(history_.patience);
    if (amiss) give_up("after healing, " + *amiss);
    return !amiss;
  }

  // Afterwards only pipelines write.
  void settle() {
    nemesis_.heal();
    for (Actor& auditor : clients_.auditors) auditor.crash();
    for (Actor& producer : clients_.producers) producer.stop();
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

  void stop_nodes() {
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

  void give_up(std::string text) {
    history_.waits_given_up.push_back({world_.now(), std::move(text)});
  }

  const Plan& plan_;
  Cluster cluster_;
  World& world_ = cluster_.world();
  History& history_ = cluster_.history();
  Clients clients_;
  Operator operator_;
  Nemesis nemesis_;
  Obligations obligations_;
  std::size_t spells_seen_ = 0;
  std::vector<const Spell*> in_force_;
  Duration most_ahead_{};
  Duration most_behind_{};
};

}  // namespace

Trial run_trial(const Plan& plan, const TrialOptions& options) {
  return Stage{plan, options}.play();
}

}  // namespace reprise::sim
