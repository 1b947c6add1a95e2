#include "sim/cluster/wounds.hpp"

#include <algorithm>

namespace reprise::sim {

Wounds::Harm Wounds::harm_of(const Fault& fault) const {
  if (garbles(fault)) return Harm::rot;
  if (fault.kind == FaultKind::wipe) return Harm::loss;
  if (!caches()) return Harm::none;
  if (fault.kind == FaultKind::power_loss || fault.kind == FaultKind::disk_error) return Harm::loss;
  if (fault.kind == FaultKind::crash || fault.kind == FaultKind::disk_full) return Harm::doubt;
  return Harm::none;
}

bool Wounds::allow(const Fault& fault, const std::vector<NodeId>& victims) const {
  const Harm harm = harm_of(fault);
  // It may last until there are topics, and those may cache their writes.
  if (fault.kind == FaultKind::disk_error && lookout_.image().topics().empty()) return false;
  if (harm == Harm::none) return true;
  const bool is_destructive = harm != Harm::doubt;
  if (is_destructive && victims.size() > 1) return false;

  const bool harms_one_log = fault.kind == FaultKind::corrupt &&
                             fault.file != HarmedFile::checkpoint &&
                             fault.file != HarmedFile::identity;
  const bool spares_data = harms_one_log && fault.metadata;
  const bool spares_metadata =
      harms_one_log ? !fault.metadata : fault.kind != FaultKind::wipe && harm != Harm::rot;
  return std::ranges::all_of(victims, [&](NodeId victim) {
    if (!goes_with_other_wounds(victim, harm)) return false;
    if (!is_destructive) return true;
    return (spares_data || others_hold_its_records(victim)) &&
           (spares_metadata || quorum_can_spare(victim));
  });
}

// Replicas in doubt are told apart by how far their logs reach, and that says nothing of rot.
bool Wounds::goes_with_other_wounds(NodeId node, Harm harm) const {
  return std::ranges::none_of(wounds_, [&](const Wound& wound) {
    // The first rot to be found would pass for the end of both.
    if (wound.node == node) return harm == Harm::rot && wound.harm == Harm::rot;
    if (harm == Harm::rot || wound.harm == Harm::rot) return true;
    return harm == Harm::loss && wound.harm == Harm::loss;
  });
}

// With a min_isr of 1, a replica may at any moment become the only one that holds a record.
bool Wounds::others_hold_its_records(NodeId node) const {
  const auto is_safe = [&](const PartitionState& state) {
    if (!is_among(node, state.replicas)) return true;
    return state.min_isr >= 2 && state.isr.size() + state.eligible.size() >= 2;
  };
  return std::ranges::all_of(lookout_.image().topics(), [&](const auto& topic) {
    return std::ranges::all_of(topic.second.partitions, is_safe);
  });
}

// Until the cluster is founded, nobody votes.
bool Wounds::quorum_can_spare(NodeId node) const {
  if (!shape_.is_voter(node)) return true;
  return shape_.voters >= 3 && std::ranges::all_of(shape_.nodes(), [&](NodeId other) {
           return !shape_.is_voter(other) || lookout_.has_seat(other);
         });
}

void Wounds::begin(const Fault& fault, const std::vector<NodeId>& victims) {
  caching_asked_ = caching_asked_ || fault.config.contains("write.caching");
  const Harm harm = harm_of(fault);
  if (harm == Harm::none) return;
  for (const NodeId victim : victims) {
    if (fault.kind == FaultKind::wipe) {
      std::erase_if(wounds_, [&](const Wound& old) { return old.node == victim && !old.in_force; });
    }
    const bool may_hide = fault.kind == FaultKind::corrupt && fault.file == HarmedFile::segment;
    wounds_.push_back({victim, fault.kind, harm, true, may_hide, lookout_.damage_reports(victim)});
  }
}

void Wounds::end(const Fault& fault, NodeId victim) {
  const auto wound = std::ranges::find_if(wounds_, [&](const Wound& one) {
    return one.node == victim && one.cause == fault.kind && one.in_force;
  });
  if (wound != wounds_.end()) wound->in_force = false;
}

bool Wounds::has_healed(const Wound& wound) const {
  const bool is_hidden =
      wound.may_hide && lookout_.damage_reports(wound.node) == wound.damage_reports;
  return !wound.in_force && !is_hidden && !lookout_.what_ails(wound.node);
}

void Wounds::forget_healed() {
  std::erase_if(wounds_, [&](const Wound& wound) { return has_healed(wound); });
}

}  // namespace reprise::sim
