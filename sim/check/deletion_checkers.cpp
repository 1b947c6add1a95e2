// Whether what was deleted stays deleted.
#include <map>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

// A request made at `asked_at` was shown `offset` at `at`, by the leader of `epoch`.
void check_shown(const LogView& view, Offset offset, LeaderEpoch epoch, Time asked_at, Time at,
                 Findings& findings) {
  const Trim* trim = view.acknowledged_trim(view.succession.as_of(epoch, asked_at));
  if (trim == nullptr || !offset.known() || offset >= trim->below) return;
  findings.add(
      {AnomalyKind::resurrected,
       1,
       fmt::format("offset {} of {} is back after a trim below {}", offset, view.name, trim->below),
       {{*trim->acknowledged_at,
         fmt::format("the trim of {} below {} is acknowledged", view.name, trim->below)},
        {at, fmt::format("{} shows offset {}", view.name, offset)}}});
}

std::map<RecordId, const TopicKey*> records_of_deleted_topics(const History& history) {
  std::map<RecordId, const TopicKey*> records;
  for (const auto& [key, topic] : history.topics) {
    if (!topic.deleted_at) continue;
    for (const auto& [partition, log] : topic.logs) {
      for (const Acknowledgement& ack : log.acknowledgements) records[ack.record] = &key;
    }
  }
  return records;
}

void for_each_entry(const LogHistory& log, std::invocable<const Entry&, Time> auto visit) {
  for (const Reading& reading : log.readings) {
    for (const Poll& poll : reading.polls) {
      for (const Entry& entry : poll.entries) visit(entry, poll.at);
    }
  }
  if (!log.read_back) return;
  for (const Entry& entry : log.read_back->entries) visit(entry, log.read_back->at);
}

// An earlier topic may well have had the record too: its producer, left without an answer there,
// sent it again.
bool succeeds(const History& history, const TopicKey& topic, const TopicKey& deleted) {
  const Time own_deletion = history.topics.at(topic).deleted_at.value_or(Time::max());
  return topic != deleted && own_deletion >= *history.topics.at(deleted).deleted_at;
}

Event describe_deletion(const History& history, const TopicKey& key) {
  return {*history.topics.at(key).deleted_at,
          fmt::format("the deletion of {} is acknowledged", key.name)};
}

}  // namespace

void check_resurrected_records(const LogView& view, Findings& findings) {
  for (const Reading& reading : view.log.readings) {
    // A consumer may fetch ahead of its poll, but not ahead of the poll before.
    Time asked_at = reading.began;
    for (const Poll& poll : reading.polls) {
      if (poll.entries.empty()) continue;
      check_shown(view, poll.entries.front().offset, poll.epoch, asked_at, poll.at, findings);
      asked_at = poll.at;
    }
  }
  for (const Bounds& bounds : view.log.bounds) {
    check_shown(view, bounds.start, bounds.start_epoch, bounds.asked_at, bounds.at, findings);
  }
  for (const Lookup& lookup : view.log.lookups) {
    check_shown(view, lookup.offset, lookup.epoch, lookup.asked_at, lookup.at, findings);
  }
  if (const auto& read_back = view.log.read_back) {
    check_shown(view, read_back->start, {}, read_back->at, read_back->at, findings);
  }
}

void check_resurrected_topics(const History& history, Findings& findings) {
  const auto deleted = records_of_deleted_topics(history);
  for (const auto& [key, topic] : history.topics) {
    if (topic.deleted_at && topic.partitions_at_end > 0) {
      findings.add({AnomalyKind::resurrected,
                    1,
                    fmt::format("the deleted topic {} is back", key.name),
                    {describe_deletion(history, key)}});
    }
    const TopicKey& home = key;
    for (const auto& [partition, log] : topic.logs) {
      for_each_entry(log, [&](const Entry& entry, Time at) {
        const auto former = deleted.find(entry.record);
        if (former == deleted.end() || !succeeds(history, home, *former->second)) return;
        findings.add(
            {AnomalyKind::resurrected,
             1,
             fmt::format("the new {} has record {} of the deleted one", home.name, entry.record),
             {describe_deletion(history, *former->second),
              {at, fmt::format("record {} is read", entry.record)}}});
      });
    }
  }
}

}  // namespace reprise::sim
