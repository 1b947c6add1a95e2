#include "sim/scenario/runner.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"
#include "sim/scenario/story.hpp"

namespace reprise::sim {
namespace {

std::int64_t count_consumed(const History& history) {
  std::int64_t records = 0;
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) {
      for (const Reading& reading : log.readings) {
        if (std::ranges::count(history.subscriptions, reading.reader, &Subscription::reader) == 0) {
          continue;
        }
        for (const Poll& poll : reading.polls) records += std::ssize(poll.entries);
      }
    }
  }
  return records;
}

std::int64_t count_outputs(const Plan& plan, const History& history) {
  std::int64_t records = 0;
  for (const auto& [topic, contents] : history.contents) {
    const bool is_output = std::ranges::count(plan.checks, topic, &DeliveryCheck::to) > 0;
    if (is_output) records += std::ssize(contents);
  }
  return records;
}

// For each record: how long until it, or a later one, was acknowledged for its partition.
Duration longest_stall(const History& history) {
  Duration longest{};
  std::map<TopicPartition, Time> next_acknowledgement;
  for (const Send& send : std::views::reverse(history.sends)) {
    if (send.partition < 0) continue;
    const TopicPartition partition{send.topic, send.partition};
    Time& next = next_acknowledgement.emplace(partition, Time::max()).first->second;
    if (send.outcome == Outcome::acknowledged) next = std::min(next, send.answered_at);
    const Time end = next == Time::max() ? send.answered_at : next;
    longest = std::max(longest, end - send.at);
  }
  return longest;
}

// A run that put nothing to the test has not passed one.
std::vector<std::string> find_unmet(const Scenario& scenario, const RunResult& result) {
  std::vector<std::string> unmet;
  for (const AnomalyKind kind : scenario.expect) {
    if (!result.shows(kind)) {
      unmet.push_back(fmt::format("expected {}, and saw none", name_of(kind)));
    }
  }
  if (!std::ranges::all_of(result.findings, &Finding::expected)) return unmet;
  if (!scenario.plan.faults.empty() && result.faults == 0) {
    unmet.emplace_back("no fault ever fired");
  }
  if (!scenario.plan.producers.empty() && result.acknowledged == 0 && result.findings.empty()) {
    unmet.emplace_back("no record was ever acknowledged");
  }
  return unmet;
}

}  // namespace

bool RunResult::passed() const {
  return unmet.empty() && std::ranges::all_of(findings, &Finding::expected);
}

bool RunResult::shows(AnomalyKind kind) const {
  return std::ranges::any_of(findings,
                             [&](const Finding& one) { return one.anomaly.kind == kind; });
}

const Finding* RunResult::gravest() const {
  const auto unexpected = std::ranges::find(findings, false, &Finding::expected);
  if (unexpected != findings.end()) return &*unexpected;
  return findings.empty() ? nullptr : &findings.front();
}

RunResult judge_trial(const Scenario& scenario, std::uint64_t seed, Trial trial) {
  const History& history = trial.history;
  RunResult result{
      .scenario = scenario.name,
      .seed = seed,
      .trace_hash = trial.trace_hash,
      .simulated = trial.simulated,
      .acknowledged = std::ranges::count(history.sends, Outcome::acknowledged, &Send::outcome),
      .consumed = count_consumed(history) + count_outputs(scenario.plan, history),
      .redelivered = count_redeliveries(history),
      .transactions = std::ranges::count_if(
          history.transactions,
          [](const Transaction& one) { return one.committed_at.has_value(); }),
      .faults = std::ssize(history.strikes),
      .longest_stall = longest_stall(history),
      .branches = std::move(trial.branches),
      .has_outside_program = scenario.plan.app && scenario.plan.app->is_outside};
  Findings findings;
  for (Anomaly& anomaly : check(history)) findings.add(std::move(anomaly));
  for (const DeliveryCheck& delivery : scenario.plan.checks) {
    const std::optional<std::string> flaw = check_delivery(delivery, history, findings);
    if (flaw && std::ranges::count(result.unmet, *flaw) == 0) result.unmet.push_back(*flaw);
  }
  for (const Anomaly& anomaly : findings.anomalies()) {
    const bool expected = std::ranges::count(scenario.expect, anomaly.kind) > 0;
    result.findings.push_back({anomaly, expected, tell_story(anomaly, history)});
  }
  result.history = std::move(trial.history);
  std::ranges::move(find_unmet(scenario, result), std::back_inserter(result.unmet));
  return result;
}

RunResult run_scenario(const Scenario& scenario, const TrialOptions& options) {
  const Plan plan = expand(scenario, options.seed).plan;
  return judge_trial(scenario, options.seed, run_trial(plan, options));
}

}  // namespace reprise::sim
