// Whether the cluster kept going.
#include <algorithm>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

void report_each(const std::vector<Event>& events, AnomalyKind kind, Findings& findings) {
  for (const Event& event : events) findings.add({kind, 1, event.text, {event}});
}

}  // namespace

void check_stalls(const History& history, Findings& findings) {
  report_each(history.waits_given_up, AnomalyKind::stall, findings);
  for (const Calm& calm : history.calms) {
    if (calm.until - calm.from <= history.patience) continue;
    for (const Send& send : history.sends) {
      const bool answered = send.outcome != Outcome::pending;
      const Time from = std::max(send.at, calm.from);
      const Time until = answered ? std::min(send.answered_at, calm.until) : calm.until;
      if (until - from <= history.patience) continue;
      const auto seconds = std::chrono::floor<std::chrono::seconds>(until - from).count();
      findings.add({AnomalyKind::stall,
                    1,
                    fmt::format("producer {} waited {} s for {} with no fault in force",
                                send.producer, seconds, send.topic),
                    {{send.at, fmt::format("producer {} sends a record", send.producer)},
                     {until, "it is still waiting"}}});
    }
  }
}

void check_nodes(const History& history, Findings& findings) {
  report_each(history.failed_assertions, AnomalyKind::assertion, findings);
  report_each(history.node_failures, AnomalyKind::node_failure, findings);
}

}  // namespace reprise::sim
