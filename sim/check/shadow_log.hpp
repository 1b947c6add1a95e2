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
  // It was copied from where compaction may have taken some of its records.
  bool may_be_thinned = false;

  bool matches(const ShadowBatch& other) const {
    const bool has_its_place = offset == other.offset && end == other.end && epoch == other.epoch;
    return has_its_place && (checksum == other.checksum || may_be_thinned || other.may_be_thinned);
  }
};

// A copy that follows a compacted log tells of each gap as it crosses it, with the epoch there.
inline bool crosses_gap(const Fact& fact) {
  return fact.kind == Fact::Kind::compacted && fact.epoch.known();
}

// What one node's copy of a log holds, by the facts that the node has told of it. Its own
// compaction does not show here; only what it never received, because another had compacted.
class ShadowLog {
 public:
  // `compacted_below` is how far any replica has compacted by now.
  void apply(const Fact& fact, Offset compacted_below);

  // Retention does not show here: only a restart raises the floor.
  Offset floor() const { return floor_; }
  Offset end() const { return end_; }
  // What it has promised to keep.
  Offset synced() const { return synced_; }

  // Those that end after `from`, and no later than `until`.
  std::span<const ShadowBatch> between(Offset from, Offset until) const;
  // Or has a gap in its place, which compaction explains.
  bool holds(const ShadowBatch& batch) const;

 private:
  void append(const Fact& fact, Offset compacted_below);
  void go_on_at(Offset offset, Offset compacted_below);
  void restart_at(Offset offset);

  // A crash may undo a cut or a restart, so what is cut off stays here until it is written over.
  std::vector<ShadowBatch> batches_;
  Offset floor_{0};
  Offset end_{0};
  Offset synced_{0};
  Offset sparse_below_{0};
};

}  // namespace reprise::sim
