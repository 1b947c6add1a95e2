// How a replica moves between a partition's lists, which say who holds the committed records:
//
//   isr ---- leaves ----> eligible ---- is in doubt ----> last_eligible
//
// The high watermark stands still while the ISR is below its minimum. So whoever leaves then still
// holds all that is committed, until the ISR is full again.
#pragma once

#include "core/env/safeguards.hpp"
#include "core/metadata/records.hpp"

namespace reprise {

using NodeList = std::vector<NodeId>;

NodeList without(NodeList nodes, const NodeList& unwanted);
bool has_repeats(NodeList nodes);

// The replicas that remain when the reassignment under way, if any, is complete.
NodeList target_replicas(const PartitionState& state);
// Whether it holds all committed records, or did until it fell into doubt.
bool is_keeper(const PartitionState& state, NodeId node);

void join_isr(PartitionState& state, NodeId node);
// Those that leave together are all eligible, or none is.
void leave_isr(PartitionState& state, const NodeList& nodes, Safeguards safeguards);
void cast_doubt_on(PartitionState& state, NodeId node, Safeguards safeguards);
// Once the high watermark may move, only the ISR is sure to keep up with it.
void forget_eligible_if_isr_is_full(PartitionState& state);
void drop_replicas(PartitionState& state, const NodeList& nodes);

}  // namespace reprise
