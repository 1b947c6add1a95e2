// What the consumers were given.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

// Empty if the entry is what was sent.
std::string_view flaw_of(const LogView& view, const Entry& entry) {
  const Send* send = view.history.find(entry.record);
  if (send == nullptr) return "a record that nobody sent";
  if (send->topic != view.key.name) return "a record that was sent to another topic";
  if (send->digest != entry.digest) return "other bytes than were sent";
  for (const Placement& placement : view.between(entry.offset, entry.offset.next())) {
    const bool same_record = placement.record == entry.record && placement.acknowledged;
    if (same_record && placement.timestamp != entry.timestamp) {
      return "another timestamp than was acknowledged";
    }
  }
  return {};
}

void check_entries(const LogView& view, const std::vector<Entry>& entries, Time at,
                   Findings& findings) {
  for (const Entry& entry : entries) {
    const std::string_view flaw = flaw_of(view, entry);
    if (flaw.empty()) continue;
    findings.add({AnomalyKind::corrupt_read,
                  1,
                  fmt::format("offset {} of {} has {}", entry.offset, view.name, flaw),
                  {{at, fmt::format("offset {} of {} is read", entry.offset, view.name)}}});
  }
}

// A consumer going from one record to the next that it receives.
struct Step {
  const Reading& reading;
  Offset expected;
  Time since{};
  Offset received;
  Time at{};
};

// Calls `visit` for each step that did not lead to the very next offset.
void for_each_jump(const LogView& view, std::invocable<const Step&> auto visit) {
  for (const Reading& reading : view.log.readings) {
    Offset expected = reading.from;
    Time since = reading.began;
    for (const Poll& poll : reading.polls) {
      for (const Entry& entry : poll.entries) {
        if (expected.known() && entry.offset != expected) {
          visit(Step{reading, expected, since, entry.offset, poll.at});
        }
        expected = entry.offset.next();
        since = poll.at;
      }
    }
  }
}

std::vector<Event> describe_step(const LogView& view, const Step& step) {
  const std::string& reader = step.reading.reader;
  return {{step.since, fmt::format("{} is at offset {} of {}", reader, step.expected, view.name)},
          {step.at, fmt::format("{} receives offset {}", reader, step.received)}};
}

// When the reader first received something beyond that offset.
Time time_of_passing(const LogView& view, const Subscription& reader, Offset offset) {
  Time time = view.log.read_back->at;
  for (const Reading& reading : view.log.readings) {
    if (!reader.covers(reading)) continue;
    const auto poll = std::ranges::find_if(reading.polls, [&](const Poll& one) {
      return !one.entries.empty() && one.entries.back().offset > offset;
    });
    if (poll != reading.polls.end()) time = std::min(time, poll->at);
  }
  return time;
}

bool was_owed(const LogView& view, const Subscription& reader, Offset offset) {
  const auto there = view.between(offset, offset.next());
  const bool replaces_another = std::ranges::any_of(there, &Placement::undone);
  if (replaces_another && view.was_rewound(offset, Time::max())) return false;
  return offset >= view.dropped_by_another(time_of_passing(view, reader, offset));
}

}  // namespace

void check_corrupt_reads(const LogView& view, Findings& findings) {
  for (const Reading& reading : view.log.readings) {
    for (const Poll& poll : reading.polls) check_entries(view, poll.entries, poll.at, findings);
  }
  for (const ReadBack& read : view.log.committed_reads) {
    check_entries(view, read.entries, read.at, findings);
  }
  if (const auto& read_back = view.log.read_back) {
    check_entries(view, read_back->entries, read_back->at, findings);
  }
}

void check_unreadable_batches(const History& history, Findings& findings) {
  for (const Event& event : history.unreadable_batches) {
    findings.add({AnomalyKind::corrupt_read, 1, event.text, {event}});
  }
}

void check_poll_skips(const LogView& view, Findings& findings) {
  for_each_jump(view, [&](const Step& step) {
    if (step.received < step.expected) return;
    const std::vector<Placement> skipped =
        view.owed_to(step.reading, step.expected, step.received, step.at);
    if (skipped.empty()) return;
    findings.add(
        {AnomalyKind::poll_skip, std::ssize(skipped),
         fmt::format("{} skipped {} of {}", step.reading.reader,
                     describe_offsets(skipped.front().offset, skipped.back().offset), view.name),
         describe_step(view, step)});
  });
}

void check_nonmonotonic_polls(const LogView& view, Findings& findings) {
  for_each_jump(view, [&](const Step& step) {
    if (step.received > step.expected || view.was_rewound(step.expected - 1, step.at)) return;
    // Sent to the start by one leader, it asked the next where that is.
    if (step.expected < view.dropped_by_another(step.at)) return;
    findings.add({AnomalyKind::nonmonotonic_poll, 1,
                  fmt::format("{} went back from offset {} to {} of {}", step.reading.reader,
                              step.expected, step.received, view.name),
                  describe_step(view, step)});
  });
}

void check_unseen(const LogView& view, Findings& findings) {
  if (!view.log.read_back) return;
  for (const Subscription* subscription : view.subscriptions()) {
    const std::map<RecordId, Time> delivered = view.first_deliveries(*subscription);
    std::vector<Offset> unseen;
    for (const Entry& entry : view.final_read(subscription->is_read_committed)->entries) {
      if (delivered.contains(entry.record)) continue;
      if (was_owed(view, *subscription, entry.offset)) unseen.push_back(entry.offset);
    }
    if (unseen.empty()) continue;
    Anomaly anomaly{AnomalyKind::unseen, std::ssize(unseen)};
    anomaly.detail = fmt::format("{} never received {} of {}, at {}", subscription->party(),
                                 count_of(anomaly.count, "record"), view.name,
                                 describe_offsets(unseen.front(), unseen.back()));
    for (const Placement& placement : view.between(unseen.front(), unseen.front().next())) {
      anomaly.moments.push_back(describe_sighting(view, placement));
    }
    findings.add(std::move(anomaly));
  }
}

}  // namespace reprise::sim
