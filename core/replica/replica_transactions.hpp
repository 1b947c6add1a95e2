// Which batches and markers a leader takes from a producer, as far as transactions go. `known` is
// what the log holds of that producer, or null.
#pragma once

#include "core/log/producers.hpp"
#include "core/replica/replica.hpp"

namespace reprise {

// Whether a later coordinator has left a marker here.
bool is_deposed(LeaderEpoch coordinator_epoch, const ProducerState* known);

// If so, the transaction that the voucher speaks of may be over.
bool has_marker_since(const Voucher& voucher, const ProducerState* known);

// For a batch that is no retry. A transaction's first write needs a voucher: without one, a write
// that arrives after its marker would open a transaction that no coordinator ever ends.
Result<void> check_against_transactions(const Env& env, const Replica& leader,
                                        const BatchHeader& header,
                                        const std::optional<Voucher>& voucher);

}  // namespace reprise
