#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/check/history.hpp"

namespace reprise::sim {

// One leader's time in office.
struct Term {
  LeaderEpoch epoch;
  NodeId leader;
  Time began{};
  Offset start;
  // From where on its log lacks what an earlier leader committed.
  std::optional<Offset> lost_from;
};

// From then on, some replica had compacted the log up to there.
struct Compaction {
  Time at{};
  Offset below;
};

// Who led a log, in the order of their epochs, and how far it was compacted.
struct Succession {
  std::vector<Term> terms;
  std::vector<Compaction> compactions;  // Both of their fields ascend.

  // A leader that was deposed unawares answers truthfully as of the time when its successor began.
  Time as_of(LeaderEpoch epoch, Time asked_at) const;
  bool changed_hands_by(Time time) const;
  // The lowest offset that terms begun by then have lost; none if they lost nothing.
  std::optional<Offset> lost_from(Time until = Time::max()) const;
  Offset compacted_below(Time time = Time::max()) const;
};

using Successions = std::map<PartitionId, Succession>;

}  // namespace reprise::sim
