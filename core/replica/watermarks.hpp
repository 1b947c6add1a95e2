#pragma once

#include <vector>

#include "core/peer/peers.hpp"

namespace reprise {

// A group's coordinator asks the leaders this, to tell how far the group lags.
struct WatermarksRequest {
  static constexpr PeerApi api{10'202, "Watermarks"};

  struct Response {
    // In the order asked. None where the broker does not lead, or is not sure yet.
    std::vector<Offset> high_watermarks;

    void fields(auto& f) { f(high_watermarks); }
  };

  std::vector<PartitionId> partitions;

  void fields(auto& f) { f(partitions); }
};

}  // namespace reprise
