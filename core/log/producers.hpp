#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "core/env/safeguards.hpp"
#include "core/log/sealed.hpp"
#include "core/record/batch.hpp"

namespace reprise {

// Enough of a batch to know it again, and to answer its retry.
struct RecentBatch {
  std::int32_t base_sequence = 0;
  std::int32_t last_offset_delta = 0;
  Offset base_offset;
  Timestamp max_timestamp;

  Offset next_offset() const { return base_offset + last_offset_delta + 1; }

  void fields(auto& f) {
    f(base_sequence);
    f(last_offset_delta);
    f(base_offset);
    f(max_timestamp);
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

// What one log knows of its idempotent producers: a state machine over the batches' headers.
class Producers {
 public:
  Producers(Safeguards safeguards, const ProducerSnapshot& snapshot);

  const std::map<ProducerId, ProducerState>& all() const { return producers_; }
  // Null if it is not known here.
  const ProducerState* find(ProducerId id) const;

  // An error if the batch must be refused; the original if it is a retry; else nothing. The state
  // of producers below `inherited` may have been deleted with an earlier log.
  Result<std::optional<RecentBatch>> check(const BatchHeader& header,
                                           ProducerId inherited = {0}) const;
  // The batch is in the log, with its offsets.
  void record(const BatchHeader& header, Timestamp now);

  // Returns whether any was forgotten.
  bool expire(Timestamp now, std::chrono::milliseconds lifetime);
  void on_trim(Offset start);

  ProducerSnapshot snapshot() const;

 private:
  Result<void> check_unknown(const BatchHeader& header) const;
  bool forget_where(auto is_due);

  Safeguards safeguards_;
  std::map<ProducerId, ProducerState> producers_;
  // No producer with a greater id has ever been forgotten here.
  ProducerId highest_forgotten_;
};

}  // namespace reprise
