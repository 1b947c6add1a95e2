#pragma once

#include <vector>

#include "core/base/ids.hpp"
#include "core/record/batch.hpp"

namespace reprise {

struct EpochStart {
  LeaderEpoch epoch;
  Offset offset;

  void fields(auto& f) {
    f(epoch);
    f(offset);
  }
};

struct EpochEnd {
  LeaderEpoch epoch;
  Offset end_offset;

  bool operator==(const EpochEnd&) const = default;
};

// Where each leader's records begin in a log. Two logs that agree on an offset's epoch agree on
// everything up to it, which is how a reader finds out that a log was cut.
class LeaderEpochs {
 public:
  void record(LeaderEpoch epoch, Offset offset);

  // Both none while the log has never held a record.
  EpochStart latest() const { return starts_.empty() ? EpochStart{} : starts_.back(); }
  LeaderEpoch at(Offset offset) const;
  // The greatest epoch not above `epoch`, and the offset after its last record.
  EpochEnd end_of(LeaderEpoch epoch, Offset log_end) const;

  bool agree_with(const BatchHeader& batch) const {
    return at(batch.base_offset) == batch.leader_epoch;
  }
  // Those that begin at `from` or later, and before `to`.
  std::vector<EpochStart> between(Offset from, Offset to) const;
  // Takes in those of `starts` that come after the latest.
  void extend(const std::vector<EpochStart>& starts);

  void forget_before(Offset start);
  void forget_from(Offset end);

  void fields(auto& f) { f(starts_); }

 private:
  std::vector<EpochStart> starts_;
};

}  // namespace reprise
