#pragma once

#include <vector>

#include "sim/cluster/lookout.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Whether a disk may then fail to give back what it had synced.
inline bool garbles(const Fault& fault) {
  return fault.kind == FaultKind::corrupt ||
         (fault.kind == FaultKind::disk_error && fault.failing.reads);
}

inline bool breaks_disk(const Fault& fault) {
  return fault.kind == FaultKind::disk_full || fault.kind == FaultKind::disk_error;
}

// Keeps chaos to what a cluster promises to survive. A node is wounded from a fault that may cost
// it data until it is whole again, and only one node at a time may be.
class Wounds {
 public:
  Wounds(const Shape& shape, const Lookout& lookout) : shape_(shape), lookout_(lookout) {}

  bool allow(const Fault& fault, const std::vector<NodeId>& victims) const;
  void begin(const Fault& fault, const std::vector<NodeId>& victims);
  void end(const Fault& fault, NodeId victim);
  void forget_healed();

 private:
  enum class Harm {
    none,
    doubt,  // It has all its records, and cannot know that.
    loss,   // It may have lost records, and will know.
    rot,    // It may have lost records, and believe that it has them.
  };

  struct Wound {
    NodeId node;
    FaultKind cause{};
    Harm harm{};
    bool in_force = true;
    bool may_hide = false;   // A start need not find it.
    int damage_reports = 0;  // Of the node, when it was struck.
  };

  Harm harm_of(const Fault& fault) const;
  bool caches() const { return caching_asked_ || lookout_.has_seen_caching(); }
  bool goes_with_other_wounds(NodeId node, Harm harm) const;
  bool others_hold_its_records(NodeId node) const;
  bool quorum_can_spare(NodeId node) const;
  bool has_healed(const Wound& wound) const;

  const Shape& shape_;
  const Lookout& lookout_;
  std::vector<Wound> wounds_;
  bool caching_asked_ = false;
};

}  // namespace reprise::sim
