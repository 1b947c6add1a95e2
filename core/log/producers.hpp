#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/env/safeguards.hpp"
#include "core/log/ended_transactions.hpp"
#include "core/log/sealed.hpp"
#include "core/record/batch.hpp"

namespace reprise {

// Enough of a batch to know it again, and to answer its retry.
struct RecentBatch {
  std::int32_t base_sequence = 0;
  std::int32_t last_offset_delta = 0;
  Offset base_offset;
  Timestamp max_timestamp;
  LeaderEpoch leader_epoch;

  Offset next_offset() const { return base_offset + last_offset_delta + 1; }

  void fields(auto& f) {
    f(base_sequence);
    f(last_offset_delta);
    f(base_offset);
    f(max_timestamp);
    f(leader_epoch);
  }
};

struct ProducerState {
  ProducerId id;
  ProducerEpoch epoch;
  Timestamp last_seen;  // By the broker's clock: a producer's own timestamps may be years old.
  std::vector<RecentBatch> batches;  // None since a marker has raised its epoch.
  Offset transaction_start;          // None unless a transaction is open here.
  Offset last_marker;
  LeaderEpoch coordinator_epoch;  // Of that marker.

  void fields(auto& f) {
    f(id);
    f(epoch);
    f(last_seen);
    f(batches);
    f(transaction_start);
    f(last_marker);
    f(coordinator_epoch);
  }
};

struct ProducerSnapshot {
  static constexpr Format format{"RPPS", 1};

  ProducerId highest_forgotten;
  std::vector<ProducerState> producers;

  bool empty() const { return producers.empty() && !highest_forgotten.known(); }

  void fields(auto& f) {
    f(highest_forgotten);
    f(producers);
  }
};

// What one log knows of its producers and their open transactions: a state machine over its
// batches.
class Producers {
 public:
  Producers(Safeguards safeguards, const ProducerSnapshot& snapshot);

  const std::map<ProducerId, ProducerState>& all() const { return producers_; }
  // Null if it is not known here.
  const ProducerState* find(ProducerId id) const;

  // Where the oldest open transaction begins; none if there is none.
  Offset oldest_open() const { return open_.empty() ? Offset{} : open_.begin()->first; }

  // An error if the batch must be refused; the original if it is a retry; else nothing. The state
  // of producers below `inherited` may have been deleted with an earlier log. Of a marker, and of
  // a batch with no sequence, only the epoch is checked.
  Result<std::optional<RecentBatch>> check(const BatchHeader& header,
                                           ProducerId inherited = {0}) const;
  // Whether more batches have followed that one than a single leader can have had in flight.
  bool has_run_ahead_of(ProducerId id, const RecentBatch& original) const;
  // The batch is in the log, with its offsets. One with no records opens no transaction. Returns
  // the transaction that it ends, if it does.
  std::optional<EndedTransaction> record(const Batch& batch, Timestamp now);

  // Returns whether any was forgotten. One with an open transaction never is.
  bool expire(Timestamp now, std::chrono::milliseconds lifetime);
  void on_trim(Offset start);

  ProducerSnapshot snapshot() const;

 private:
  Result<void> check_unknown(const BatchHeader& header) const;
  void record_data(ProducerState& producer, const BatchHeader& header);
  std::optional<EndedTransaction> record_marker(ProducerState& producer, const Batch& batch);
  bool forget_where(auto is_due);

  Safeguards safeguards_;
  std::map<ProducerId, ProducerState> producers_;
  std::set<std::pair<Offset, ProducerId>> open_;
  // No producer with a greater id has ever been forgotten here.
  ProducerId highest_forgotten_;
};

}  // namespace reprise
