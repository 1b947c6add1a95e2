// Two logs that hold a record of the same epoch at the same offset agree on all up to it. These two
// rules, applied in turns by leader and follower, find the last such offset.
#pragma once

#include <variant>

#include "core/env/safeguards.hpp"
#include "core/replica/messages.hpp"

namespace reprise {

struct LogOutline {
  const LeaderEpochs& epochs;
  Offset floor;
  Offset end;
};

struct Agreement {};
// What the follower would need in order to go on, or to compare, has been deleted.
struct OutOfReach {};
using Comparison = std::variant<Agreement, Divergence, OutOfReach>;

Comparison compare_logs(const LogOutline& leader, Offset follower_end, LeaderEpoch follower_epoch,
                        Safeguards safeguards);

// Where the follower cuts. It may have to ask, and cut, again.
Offset cut_for(const Divergence& divergence, const LogOutline& follower, Safeguards safeguards);

}  // namespace reprise
