// How the leader of a classic group shares out the partitions. It does no I/O.
#pragma once

#include <vector>

#include "net/client/classic_messages.hpp"
#include "net/client/client_settings.hpp"

namespace reprise::client {

// As it is called on the wire.
std::string name_of_strategy(AssignmentStrategy strategy);

// One share for each claim, in the same order.
//
// Range cuts each topic into runs, and the first members get the longer ones. Cooperative-sticky
// moves only what it must until no member could pass a partition to one that has two fewer. A
// partition that has to move goes to nobody, so that its owner can give it up before the next
// round.
std::vector<Share> share_out(AssignmentStrategy strategy, const std::vector<Claim>& claims,
                             const PartitionCounts& counts);

}  // namespace reprise::client
