#pragma once

#include "core/broker/broker.hpp"

namespace reprise {

// Whether the quorum, and every partition that this node is in sync for, could go on without it.
// The error says what would stop.
//
// The metadata hears of a silent node only when its lease ends. So another node counts only if it
// speaks to the leader of the quorum after the question, and this waits a few seconds for that.
Result<void> check_safe_to_stop(const Env& env, Broker& broker);

}  // namespace reprise
