#include "sim/check/fates.hpp"

#include <algorithm>

namespace reprise::sim {

Fates::Fates(const History& history) : history_(history) {
  fates_.reserve(history.transactions.size());
  for (const Transaction& transaction : history.transactions) {
    const Fate unanswered = transaction.commit_asked_at ? Fate::unknown : Fate::aborted;
    fates_.push_back(transaction.committed_at ? Fate::committed : unanswered);
  }
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) find_committed(log);
  }
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) find_aborted(log);
  }
}

Fate Fates::of(TransactionId transaction) const {
  if (!transaction.known()) return Fate::committed;
  return fates_.at(static_cast<std::size_t>(transaction.value));
}

Fate Fates::of(RecordId record) const {
  const Send* send = history_.find(record);
  return send == nullptr ? Fate::committed : of(send->transaction);
}

void Fates::decide(const std::vector<Entry>& entries, Fate fate) {
  for (const Entry& entry : entries) {
    if (of(entry.record) != Fate::unknown) continue;
    fates_[static_cast<std::size_t>(history_.find(entry.record)->transaction.value)] = fate;
  }
}

void Fates::find_committed(const LogHistory& log) {
  for (const Reading& reading : log.readings) {
    if (!reading.is_read_committed) continue;
    for (const Poll& poll : reading.polls) decide(poll.entries, Fate::committed);
  }
  for (const ReadBack& read : log.committed_reads) decide(read.entries, Fate::committed);
}

// What a log holds, and a read_committed reader was not given. Of a key that is written again, it
// may have been compacted away between the two reads.
void Fates::find_aborted(const LogHistory& log) {
  if (!log.read_back || log.committed_reads.empty()) return;
  std::vector<Entry> entries = log.read_back->entries;
  std::erase_if(entries, [&](const Entry& entry) {
    const Send* send = history_.find(entry.record);
    return send == nullptr || send->key.known() || entry.offset < log.committed_reads[0].start;
  });
  decide(entries, Fate::aborted);
}

}  // namespace reprise::sim
