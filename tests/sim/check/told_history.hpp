#pragma once

#include <gmock/gmock.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {

// A history of the log orders-0, told step by step. Each step takes a second, and record N lies at
// offset 2N, as if a marker followed each.
class ToldHistory : public testing::Test {
 protected:
  using Records = std::vector<int>;

  Time tick() { return now += std::chrono::seconds{1}; }

  static std::vector<Entry> entries(const Records& records) {
    std::vector<Entry> all;
    all.reserve(records.size());
    for (const int record : records) {
      all.push_back({RecordId{record}, Offset{2 * record}, Timestamp{record}, 7});
    }
    return all;
  }

  void write(Send send = {}) {
    const int record = static_cast<int>(history.sends.size());
    send.topic = "orders";
    send.digest = 7;
    send.outcome = Outcome::acknowledged;
    send.at = send.answered_at = tick();
    send.partition = 0;
    history.sends.push_back(send);
    log.acknowledgements.push_back({RecordId{record}, Offset{2 * record}, Timestamp{record}, now});
  }

  TransactionId begin() {
    history.transactions.push_back({.began = tick()});
    return {std::ssize(history.transactions) - 1};
  }

  void ask_to_commit() { history.transactions.back().commit_asked_at = tick(); }

  void commit_transaction() {
    ask_to_commit();
    history.transactions.back().committed_at = tick();
  }

  // The latest subscription begins a pass, and is given these.
  void read(const Records& records) {
    const Subscription& reader = history.subscriptions.back();
    log.readings.push_back({.reader = reader.reader,
                            .began = tick(),
                            .is_read_committed = reader.is_read_committed,
                            .group = reader.group});
    log.readings.back().polls.push_back({tick(), entries(records)});
  }

  // What the log holds at the end, and what each replica shows a read_committed reader.
  void end_with(const Records& held, const std::vector<Records>& shown = {}) {
    log.read_back = {tick(), Offset{0}, entries(held)};
    log.committed_reads.clear();
    for (const Records& records : shown) {
      const std::string broker = fmt::format("broker {}", log.committed_reads.size() + 1);
      log.committed_reads.push_back({tick(), Offset{0}, entries(records), broker});
    }
  }

  std::vector<std::string_view> found() const {
    std::vector<std::string_view> names;
    for (const Anomaly& anomaly : check(history)) names.push_back(name_of(anomaly.kind));
    return names;
  }

  const TopicKey orders{"orders", Uuid{{1}}};
  History history;
  LogHistory& log = history.log(orders, 0);
  Time now{};
};

}  // namespace reprise::sim
