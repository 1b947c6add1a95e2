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

// Who led a log, in the order of their epochs.
struct Succession {
  std::vector<Term> terms;

  // A leader that was deposed unawares answers truthfully as of the time when its successor began.
  Time as_of(LeaderEpoch epoch, Time asked_at) const;
  bool changed_hands_by(Time time) const;
  // The lowest offset that terms begun by then have lost; none if they lost nothing.
  std::optional<Offset> lost_from(Time until = Time::max()) const;
};

using Successions = std::map<PartitionId, Succession>;

}  // namespace reprise::sim
