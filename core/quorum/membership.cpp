#include "core/quorum/membership.hpp"

#include <algorithm>

namespace reprise {

VoterSet::VoterSet(const std::vector<Voter>& voters) {
  for (const Voter& voter : voters) *this = with(voter);
}

const Voter* VoterSet::seat_of(NodeId node) const {
  const auto seat = std::ranges::find(seats_, node, &Voter::node);
  return seat == seats_.end() ? nullptr : &*seat;
}

bool VoterSet::contains(const VoterKey& key) const {
  const Voter* seat = seat_of(key.node);
  return seat != nullptr && key.directory.known() && seat->directory == key.directory;
}

VoterSet VoterSet::with(const Voter& voter) const {
  VoterSet changed = without(voter.node);
  const auto place = std::ranges::upper_bound(changed.seats_, voter.node, {}, &Voter::node);
  changed.seats_.insert(place, voter);
  return changed;
}

VoterSet VoterSet::without(NodeId node) const {
  VoterSet changed = *this;
  std::erase_if(changed.seats_, [&](const Voter& voter) { return voter.node == node; });
  return changed;
}

std::string to_string(const VoterSet& voters) {
  std::string text;
  for (const Voter& voter : voters) {
    if (!text.empty()) text += ", ";
    text += fmt::format("{}{}", voter.node, voter.directory.known() ? "" : " (vacant)");
  }
  return text;
}

void MembershipHistory::record(Offset end, Membership membership) {
  invariant(end > latest_end(), "voter sets are recorded in the order of the log");
  entries_.push_back({end, std::move(membership)});
}

void MembershipHistory::forget_above(Offset end) {
  entries_.erase(in_force_at(end) + 1, entries_.end());
}

void MembershipHistory::forget_below(Offset end) {
  entries_.erase(entries_.begin(), in_force_at(end));
}

const Membership& MembershipHistory::at(Offset end) const {
  return in_force_at(end)->membership;
}

std::vector<MembershipHistory::Entry>::const_iterator MembershipHistory::in_force_at(
    Offset end) const {
  const auto later = std::ranges::upper_bound(entries_, end, {}, &Entry::end);
  return later == entries_.begin() ? later : std::prev(later);
}

}  // namespace reprise
