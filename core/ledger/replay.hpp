#pragma once

#include "core/ledger/shards.hpp"

namespace reprise {

// Brings a new shard up to the end of its ledger, and waits until all of that is committed. From
// its last record on, the shard hears of markers as they are appended.
Result<void> replay_ledger(const Env& env, const Ledger& ledger, Shard& shard);

}  // namespace reprise
