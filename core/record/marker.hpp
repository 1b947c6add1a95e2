#pragma once

#include <optional>

#include "core/record/batch.hpp"

namespace reprise {

// The control record that ends a producer's transaction in one partition.
struct Marker {
  ProducerId producer;
  ProducerEpoch epoch;
  bool commits = false;
  // The leader epoch in which the coordinator held its partition.
  LeaderEpoch coordinator_epoch;

  void fields(auto& f) {
    f(producer);
    f(epoch);
    f(commits);
    f(coordinator_epoch);
  }
  bool operator==(const Marker&) const = default;
};

Batch build_marker(const Marker& marker, Timestamp now);
// Nothing if the batch holds no marker: it is data, or compaction has left only its header.
std::optional<Marker> read_marker(const Batch& batch);

}  // namespace reprise
