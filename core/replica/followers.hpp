#pragma once

#include <map>
#include <memory>

#include "core/replica/fetch_session.hpp"

namespace reprise {

// Serves the brokers that fetch from this one, with one session for each.
class Followers {
 public:
  Followers(const Env& env, Peers& peers, FindReplica find);

  void on_change(const PartitionId& partition);
  Throttle& throttle() { return throttle_; }

 private:
  Result<ReplicaFetch::Response> fetch(const ReplicaFetch& request);
  Result<std::shared_ptr<FetchSession>> session_for(const ReplicaFetch& request);
  Done take_progress(const ReplicaProgress& request);

  const Env& env_;
  const FindReplica find_;
  Throttle throttle_;
  std::map<NodeId, std::shared_ptr<FetchSession>> sessions_;
};

}  // namespace reprise
