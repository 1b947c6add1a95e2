#include <algorithm>

#include "sim/check/delivery_checkers.hpp"

namespace reprise::sim {
namespace {

void keep_own_records(const History& history, const std::string& topic, LogHistory& log) {
  std::size_t forgotten = 0;
  const auto sift = [&](std::vector<Entry>& entries) {
    forgotten += std::erase_if(entries, [&](const Entry& entry) {
      const Send* send = history.find(entry.record);
      return send == nullptr || send->topic != topic || send->digest != entry.digest;
    });
  };
  for (Reading& reading : log.readings) {
    for (Poll& poll : reading.polls) sift(poll.entries);
    std::erase_if(reading.polls, [](const Poll& poll) { return poll.entries.empty(); });
  }
  std::erase_if(log.readings, [](const Reading& reading) { return reading.polls.empty(); });
  for (auto& [group, progress] : log.groups) {
    for (Work& work : progress.work) sift(work.entries);
  }
  if (log.read_back) sift(log.read_back->entries);
  for (ReadBack& read : log.committed_reads) sift(read.entries);
  // A lookup by time may rightly have found one of those.
  if (forgotten > 0) log.lookups.clear();
}

}  // namespace

void forget_foreign_records(History& history) {
  for (auto& [key, topic] : history.topics) {
    for (auto& [index, log] : topic.logs) keep_own_records(history, key.name, log);
  }
}

}  // namespace reprise::sim
