#pragma once

#include <vector>

#include "core/base/ids.hpp"
#include "core/env/network.hpp"

namespace reprise {

// A node id with a directory id: a node that has lost its metadata log has forgotten its promises,
// and is another voter.
struct Voter {
  NodeId node;
  Uuid directory;
  Address address;

  void fields(auto& f) {
    f(node);
    f(directory);
    f(address);
  }
  bool operator==(const Voter&) const = default;
};

// How far a voter or an observer has copied the log, as the leader knows it.
struct CopyDescription {
  Voter who;  // An observer may have no address.
  Offset end;
  Timestamp last_fetch;
  Timestamp last_caught_up;

  void fields(auto& f) {
    f(who);
    f(end);
    f(last_fetch);
    f(last_caught_up);
  }
};

struct QuorumDescription {
  NodeId leader;
  LeaderEpoch epoch;
  Offset committed;
  std::vector<CopyDescription> voters;
  std::vector<CopyDescription> observers;

  void fields(auto& f) {
    f(leader);
    f(epoch);
    f(committed);
    f(voters);
    f(observers);
  }
};

}  // namespace reprise
