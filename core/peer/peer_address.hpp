#pragma once

#include "core/base/ids.hpp"
#include "core/env/network.hpp"

namespace reprise {

struct PeerAddress {
  NodeId node;  // None: whoever listens there.
  Address address;

  void fields(auto& f) {
    f(node);
    f(address);
  }
  bool operator==(const PeerAddress&) const = default;
};

}  // namespace reprise
