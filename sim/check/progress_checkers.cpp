// Whether the cluster kept going.
#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

Time answer_time(const Send& send) {
  return send.outcome == Outcome::pending ? Time::max() : send.answered_at;
}

double in_seconds(Time time) {
  return std::chrono::duration<double>{time}.count();
}

void report_each(const std::vector<Event>& events, AnomalyKind kind, Findings& findings) {
  for (const Event& event : events) findings.add({kind, 1, event.text, {event}});
}

std::vector<const Send*> waiting_during(const History& history, const Obligation& obligation) {
  std::vector<const Send*> sends;
  for (const Send& send : history.sends) {
    if (send.producer != obligation.producer || send.at > obligation.until) continue;
    if (answer_time(send) >= obligation.from) sends.push_back(&send);
  }
  std::ranges::sort(sends, {},
                    [](const Send* send) { return std::pair{answer_time(*send), send}; });
  return sends;
}

// A failure is no answer: a partition's wait ends only with an acknowledgement.
void check_obligation(const History& history, const Obligation& obligation, Findings& findings) {
  std::map<std::int32_t, Time> waiting_since;
  for (const Send* send : waiting_during(history, obligation)) {
    if (send->is_unacceptable) continue;
    const Time sent = std::max(send->at, obligation.from);
    const bool succeeds = send->outcome == Outcome::acknowledged;
    const Time since =
        succeeds ? sent : waiting_since.try_emplace(send->partition, sent).first->second;
    if (succeeds) waiting_since.erase(send->partition);
    const Time until = std::min(answer_time(*send), obligation.until);
    if (until - since <= obligation.bound) continue;

    findings.add(
        {AnomalyKind::stall,
         1,
         fmt::format("producer {} could not write to {} for {:.1f} s, though enough of the "
                     "cluster was healthy; its timeouts allow {:.1f} s",
                     send->producer, send->topic, in_seconds(until - since),
                     in_seconds(obligation.bound)),
         {{since, fmt::format("producer {} has a record to write", send->producer)},
          {until, "it is still waiting"}}});
    return;
  }
}

// From when on a read_committed reader can have had the record.
Time readable_since(const LogView& view, const Placement& placement) {
  const TransactionId id = view.history.find(placement.record)->transaction;
  if (!id.known()) return placement.committed_at;
  return view.history.transaction(id).committed_at.value_or(Time::max());
}

void check_group_obligation(const LogView& view, const Subscription& group,
                            const GroupObligation& obligation, Findings& findings) {
  const std::map<RecordId, Time> deliveries = view.first_deliveries(group);
  Time last_delivery = obligation.from;
  const Offset beyond{std::numeric_limits<std::int64_t>::max()};
  for (const Placement& placement : view.owed_between(Offset{0}, beyond, true, obligation.until)) {
    // One that it passes over is no sign that it is stuck.
    const auto delivery = deliveries.find(placement.record);
    if (placement.undone || delivery == deliveries.end()) continue;
    const Time since = std::max(readable_since(view, placement), last_delivery);
    const Time until = std::min(delivery->second, obligation.until);
    last_delivery = std::max(last_delivery, delivery->second);
    if (since >= until || until - since <= obligation.bound) continue;
    findings.add({AnomalyKind::stall,
                  1,
                  fmt::format("{} got nothing of {} for {:.1f} s, though a member and enough of "
                              "the cluster were healthy; its timeouts allow {:.1f} s",
                              group.party(), view.name, in_seconds(until - since),
                              in_seconds(obligation.bound)),
                  {{since, fmt::format("offset {} is there to be read", placement.offset)},
                   {until, "it is still waiting"}}});
    return;
  }
}

}  // namespace

void check_stuck_groups(const LogView& view, Findings& findings) {
  for (const Subscription* group : view.subscriptions()) {
    for (const GroupObligation& obligation : view.history.group_obligations) {
      if (obligation.group == group->group) {
        check_group_obligation(view, *group, obligation, findings);
      }
    }
  }
}

void check_stalls(const History& history, Findings& findings) {
  for (const Obligation& obligation : history.obligations) {
    check_obligation(history, obligation, findings);
  }
  report_each(history.waits_given_up, AnomalyKind::stall, findings);
  for (const Calm& calm : history.calms) {
    if (calm.until - calm.from <= history.patience) continue;
    for (const Send& send : history.sends) {
      const bool answered = send.outcome != Outcome::pending;
      const Time from = std::max(send.at, calm.from);
      const Time until = answered ? std::min(send.answered_at, calm.until) : calm.until;
      if (until - from <= history.patience) continue;
      const std::string producer = history.name_of_producer(send.producer);
      const auto seconds = std::chrono::floor<std::chrono::seconds>(until - from).count();
      findings.add({AnomalyKind::stall,
                    1,
                    fmt::format("{} waited {} s for {} with no fault in force", producer, seconds,
                                send.topic),
                    {{send.at, producer + " sends a record"}, {until, "it is still waiting"}}});
    }
  }
}

void check_nodes(const History& history, Findings& findings) {
  report_each(history.failed_assertions, AnomalyKind::assertion, findings);
  report_each(history.node_failures, AnomalyKind::node_failure, findings);
}

void check_access(const History& history, Findings& findings) {
  report_each(history.breaches, AnomalyKind::breach, findings);
}

}  // namespace reprise::sim
