#pragma once

#include <map>

#include "core/metadata/image.hpp"
#include "core/peer/peers.hpp"

namespace reprise {

// One link to each broker, wherever the metadata now says that it is.
class BrokerLinks {
 public:
  BrokerLinks(Peers& peers, const Image& image) : peers_(peers), image_(image) {}

  Result<PeerLink> to(NodeId broker);

 private:
  struct Known {
    BrokerEpoch life;
    PeerLink link;
  };

  Peers& peers_;
  const Image& image_;
  std::map<NodeId, Known> known_;
};

}  // namespace reprise
