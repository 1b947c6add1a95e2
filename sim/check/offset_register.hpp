#pragma once

#include <vector>

#include "sim/check/fates.hpp"

namespace reprise::sim {

// One group's offset in one partition, as far as its members' commits determine it.
//
// A commit that was acknowledged replaces all that were asked for before it. Only a copy of the
// same member's can land later than that: nothing in the protocol orders those.
class OffsetRegister {
 public:
  OffsetRegister(const History& history, const Fates& fates, const GroupProgress& progress);

  // Without those that cannot have had any effect, and with their transactions' outcomes.
  const std::vector<Commit>& commits() const { return commits_; }
  // The latest to be asked for, of those that had been acknowledged by then. Null if none had.
  const Commit* last_acknowledged(Time time) const;
  // What it may have held at some moment between the two times. Unknown stands for no offset.
  std::vector<Offset> values_between(Time from, Time until) const;
  Offset least_between(Time from, Time until) const;

 private:
  std::vector<Commit> commits_;
};

}  // namespace reprise::sim
