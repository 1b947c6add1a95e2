// What groups committed, and what their members were given and did.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"
#include "sim/check/offset_register.hpp"

namespace reprise::sim {
namespace {

// Offsets go by the topic's name, so they say nothing once that has meant two topics.
bool was_ever_deleted(const LogView& view) {
  return std::ranges::any_of(view.history.topics, [&](const auto& entry) {
    return entry.first.name == view.key.name && entry.second.deletion_asked;
  });
}

Event describe_commit(const LogView& view, const Commit& commit) {
  return {commit.answered_at,
          fmt::format("{} commits offset {} of {}", commit.reader, commit.offset, view.name)};
}

class GroupJudge {
 public:
  GroupJudge(const LogView& view, const Subscription& group, const GroupProgress& progress,
             Findings& findings)
      : view_(view),
        group_(group),
        progress_(progress),
        findings_(findings),
        offsets_(view.history, view.fates, progress),
        deliveries_(view.first_deliveries(group)) {}

  void judge() {
    for (const CommittedOffset& answer : progress_.answers) check_answer(answer);
    for (const Commit& commit : offsets_.commits()) check_commit(commit);
    for (const Reading& reading : view_.log.readings) {
      if (!group_.covers(reading) || reading.polls.empty()) continue;
      check_for_repeats(reading);
      check_for_skips(reading);
    }
  }

 private:
  void check_answer(const CommittedOffset& answer) {
    const std::vector<Offset> values = offsets_.values_between(answer.asked_at, answer.at);
    if (std::ranges::count(values, answer.offset) > 0) return;
    const std::string text =
        answer.offset.known()
            ? fmt::format("{} is said to be at offset {} of {}", group_.party(), answer.offset,
                          view_.name)
            : fmt::format("{} is said to have no offset in {}", group_.party(), view_.name);
    const Commit* last = offsets_.last_acknowledged(answer.asked_at);
    if (last != nullptr && answer.offset < last->offset) {
      findings_.add({AnomalyKind::lost_commit,
                     1,
                     fmt::format("{}, though it had committed {}", text, last->offset),
                     {describe_commit(view_, *last), {answer.at, text}}});
    } else {
      findings_.add({AnomalyKind::aborted_read,
                     1,
                     text + ", which it has not committed",
                     {{answer.at, text}}});
    }
  }

  // A member commits only what lies beyond where it began, so a lower offset is a zombie's.
  void check_commit(const Commit& commit) {
    if (commit.outcome != Outcome::acknowledged) return;
    const Offset least = offsets_.least_between(commit.asked_at, commit.asked_at - Time{1});
    if (commit.offset >= least || may_go_back(commit.offset, least, commit.asked_at)) return;
    const Commit& earlier = *offsets_.last_acknowledged(commit.asked_at);
    findings_.add({AnomalyKind::offset_regression,
                   1,
                   fmt::format("the offset of {} in {} fell from {} to {}", group_.party(),
                               view_.name, earlier.offset, commit.offset),
                   {describe_commit(view_, earlier), describe_commit(view_, commit)}});
  }

  void check_for_repeats(const Reading& reading) {
    const Poll& poll = reading.polls.front();
    const Offset first = poll.entries.front().offset;
    const Offset least = offsets_.least_between(reading.began, poll.at);
    if (first >= least || may_go_back(first, least, poll.at)) return;
    findings_.add({AnomalyKind::nonmonotonic_poll,
                   1,
                   fmt::format("{} began at offset {} of {}, though {} had committed {}",
                               reading.reader, first, view_.name, group_.party(), least),
                   {describe_commit(view_, *offsets_.last_acknowledged(reading.began)),
                    describe_beginning(reading)}});
  }

  // What lies before the group's very first record is for check_unseen.
  void check_for_skips(const Reading& reading) {
    const Poll& poll = reading.polls.front();
    const auto was_delivered = [&](const Placement& placement) {
      const auto delivery = deliveries_.find(placement.record);
      return delivery != deliveries_.end() && delivery->second <= poll.at;
    };
    const Offset first = poll.entries.front().offset;
    const auto before = view_.between(Offset{0}, first);
    const auto last = std::find_if(before.rbegin(), before.rend(), was_delivered);
    if (last == before.rend() || view_.was_rewound(first, poll.at)) return;
    const std::vector<Placement> skipped =
        view_.owed_to(reading, last->offset.next(), first, poll.at);
    if (skipped.empty()) return;
    findings_.add(
        {AnomalyKind::poll_skip,
         std::ssize(skipped),
         fmt::format("{} skipped {} of {} in a rebalance", group_.party(),
                     describe_offsets(skipped.front().offset, skipped.back().offset), view_.name),
         {{deliveries_.at(last->record),
           fmt::format("{} receives offset {}", group_.party(), last->offset)},
          describe_beginning(reading)}});
  }

  bool may_go_back(Offset to, Offset from, Time time) const {
    return view_.was_rewound(from - 1, time) || to < view_.dropped_by_another(time);
  }

  Event describe_beginning(const Reading& reading) const {
    const Poll& poll = reading.polls.front();
    return {poll.at, fmt::format("{} takes over {}, and receives offset {}", reading.reader,
                                 view_.name, poll.entries.front().offset)};
  }

  const LogView& view_;
  const Subscription& group_;
  const GroupProgress& progress_;
  Findings& findings_;
  const OffsetRegister offsets_;
  const std::map<RecordId, Time> deliveries_;
};

void check_work(const LogView& view, const Subscription& group, const std::vector<Work>& all_work,
                Findings& findings) {
  std::map<RecordId, const Work*> first_of;
  std::set<RecordId> processed;
  for (const Work& work : all_work) {
    for (const Entry& entry : work.entries) {
      processed.insert(entry.record);
      const auto [first, is_new] = first_of.emplace(entry.record, &work);
      if (is_new || !group.claims_exactly_once) continue;
      const auto describe = [&](const Work& one) {
        return Event{one.at, fmt::format("{} processes offset {}", one.reader, entry.offset)};
      };
      findings.add({AnomalyKind::redelivery,
                    1,
                    fmt::format("{} processed offset {} of {} twice", group.party(), entry.offset,
                                view.name),
                    {describe(*first->second), describe(work)}});
    }
  }
  report_unprocessed(view, group, processed, findings);
}

}  // namespace

void check_groups(const LogView& view, Findings& findings) {
  const GroupProgress none;
  for (const Subscription* group : view.subscriptions()) {
    if (group->group.empty()) continue;
    const auto found = view.log.groups.find(group->group);
    const GroupProgress& progress = found == view.log.groups.end() ? none : found->second;
    if (!was_ever_deleted(view)) GroupJudge{view, *group, progress, findings}.judge();
    if (group->output.empty()) check_work(view, *group, progress.work, findings);
  }
}

// What it was never given is unseen instead; and if it has not got that far, it is stalled.
void report_unprocessed(const LogView& view, const Subscription& group,
                        const std::set<RecordId>& processed, Findings& findings) {
  const ReadBack* read = view.final_read(group.is_read_committed);
  const auto progress = view.log.groups.find(group.group);
  if (read == nullptr || progress == view.log.groups.end()) return;
  const Offset reached = view.history.furthest_offset(progress->second);
  const std::map<RecordId, Time> deliveries = view.first_deliveries(group);
  for (const Entry& entry : read->entries) {
    const auto delivery = deliveries.find(entry.record);
    if (delivery == deliveries.end() || processed.contains(entry.record)) continue;
    if (entry.offset >= reached || entry.offset < view.dropped_by_another(read->at)) continue;
    findings.add(
        {AnomalyKind::unprocessed,
         1,
         fmt::format("{} went past offset {} of {} without processing it", group.party(),
                     entry.offset, view.name),
         {{delivery->second, fmt::format("{} receives offset {}", group.party(), entry.offset)}}});
  }
}

std::int64_t count_redeliveries(const History& history) {
  std::int64_t count = 0;
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) {
      for (const auto& [group, progress] : log.groups) {
        std::set<RecordId> processed;
        for (const Work& work : progress.work) {
          count += std::ranges::count_if(work.entries, [&](const Entry& entry) {
            return !processed.insert(entry.record).second;
          });
        }
      }
    }
  }
  return count;
}

}  // namespace reprise::sim
