#include "sim/scenario/runner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

// The cause of an anomaly mostly lies just before its first moment, or soon after.
std::vector<Event> tell_story(const Anomaly& anomaly, std::vector<Event> events) {
  constexpr std::ptrdiff_t most_before = 5;
  constexpr std::ptrdiff_t most_between = 10;
  if (anomaly.moments.empty()) return {};
  std::erase_if(events, [&](const Event& event) {
    return !anomaly.log.empty() && !event.log.empty() && event.log != anomaly.log;
  });
  const auto first = std::ranges::lower_bound(events, anomaly.moments.front().at, {}, &Event::at);
  const auto end = std::ranges::upper_bound(events, anomaly.moments.back().at, {}, &Event::at);

  std::vector<Event> causes{first - std::min(most_before, first - events.begin()),
                            first + std::min(most_between, end - first)};
  if (const std::ptrdiff_t untold = end - first - most_between; untold > 0) {
    causes.push_back(
        {first[most_between].at, fmt::format("({} left out)", count_of(untold, "event"))});
  }
  std::vector<Event> story;
  std::ranges::merge(causes, anomaly.moments, std::back_inserter(story), {}, &Event::at,
                     &Event::at);
  return story;
}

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

// A run that put nothing to the test has not passed one.
std::vector<std::string> find_unmet(const Scenario& scenario, const RunResult& result) {
  std::vector<std::string> unmet;
  for (const AnomalyKind kind : scenario.expect) {
    if (!result.shows(kind)) {
      unmet.push_back(fmt::format("expected {}, and saw none", name_of(kind)));
    }
  }
  if (!result.findings.empty()) return unmet;
  if (!scenario.plan.faults.empty() && result.faults == 0) {
    unmet.emplace_back("no fault ever fired");
  }
  if (!scenario.plan.producers.empty() && result.acknowledged == 0) {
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

RunResult run_scenario(const Scenario& scenario, const TrialOptions& options) {
  Trial trial = run_trial(expand(scenario, options.seed).plan, options);
  const History& history = trial.history;
  RunResult result{
      .scenario = scenario.name,
      .seed = options.seed,
      .trace_hash = trial.trace_hash,
      .simulated = trial.simulated,
      .acknowledged = std::ranges::count(history.sends, Outcome::acknowledged, &Send::outcome),
      .consumed = count_consumed(history),
      .redelivered = count_redeliveries(history),
      .transactions = std::ranges::count_if(
          history.transactions,
          [](const Transaction& one) { return one.committed_at.has_value(); }),
      .faults = trial.faults_fired,
      .branches = std::move(trial.branches)};
  for (const Anomaly& anomaly : check(history)) {
    const bool expected = std::ranges::count(scenario.expect, anomaly.kind) > 0;
    result.findings.push_back({anomaly, expected, tell_story(anomaly, history.events)});
  }
  result.story = std::move(trial.history.events);
  result.unmet = find_unmet(scenario, result);
  return result;
}

}  // namespace reprise::sim
