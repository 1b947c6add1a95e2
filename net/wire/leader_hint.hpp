#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

// Where a partition's leader is now, for a client that asked another broker.
struct CurrentLeader {
  NodeId id;
  LeaderEpoch epoch;

  void fields(auto& f) {
    f(id);
    f(epoch);
  }
};

struct NodeEndpoint {
  NodeId id;
  std::string host;
  std::int32_t port = 0;
  std::optional<std::string> rack;

  void fields(auto& f) {
    f(id);
    f(host);
    f(port);
    f(rack);
  }
};

}  // namespace reprise::wire
