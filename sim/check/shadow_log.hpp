#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/env/fact.hpp"

namespace reprise::sim {

struct ShadowBatch {
  Offset offset;
  Offset end;
  LeaderEpoch epoch;
  std::uint32_t checksum = 0;

  bool operator==(const ShadowBatch&) const = default;
};

// What one node's copy of a log holds, by the facts that the node has told of it.
class ShadowLog {
 public:
  void apply(const Fact& fact);

  // Retention does not show here: only a restart raises the floor.
  Offset floor() const { return floor_; }
  Offset end() const { return end_; }
  // What it has promised to keep.
  Offset synced() const { return synced_; }

  // Those that end after `from`, and no later than `until`.
  std::span<const ShadowBatch> between(Offset from, Offset until) const;
  bool holds(const ShadowBatch& batch) const;

 private:
  void restart_at(Offset offset);

  // A crash may undo a cut or a restart, so what is cut off stays here until it is written over.
  std::vector<ShadowBatch> batches_;
  Offset floor_{0};
  Offset end_{0};
  Offset synced_{0};
};

}  // namespace reprise::sim
