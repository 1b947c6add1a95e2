#pragma once

#include <map>

#include "core/ledger/shards.hpp"
#include "core/txn/txn_messages.hpp"

namespace reprise {

// Waits until the marker at that offset, appended in that epoch, is committed.
Result<void> await_marker(const Env& env, Replica& replica, LeaderEpoch epoch, Offset offset,
                          Instant deadline);

// Takes coordinators' markers into the partitions that this broker leads.
//
// In the first protocol, the markers of a producer's transactions all look alike, and a copy that
// arrives after its retry would end the next transaction. But that retry was sent by another
// coordinator, or to another leader, or later by the same broker to the same one. So epochs and
// serial numbers expose every late copy.
class MarkerDesk {
 public:
  explicit MarkerDesk(const CoordinatorHost& host) : host_(host), env_(host.env) {}

  // Appends all of them, and then waits a short while for their commits.
  MarkersResponse take(const MarkersRequest& request);

 private:
  Result<Offset> append(const MarkerOrder& order, bool is_overtaken);
  Result<std::shared_ptr<Replica>> replica_for(const MarkerOrder& order) const;
  Result<void> await(const MarkerOrder& order, Offset offset, Instant deadline);

  const CoordinatorHost& host_;
  const Env& env_;
  std::map<NodeId, MarkersSerial> latest_;
};

}  // namespace reprise
