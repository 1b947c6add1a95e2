// What keeps replicas alike while each compacts its own log.
//
// A tombstone or a marker is the only sign that something before it is over. A replica that holds
// that something, and never gets the sign, would bring a key back or leave a transaction open. So
// the sign is purged only when all assigned replicas have compacted past it, and a replica whose
// log ends before a purge all the same starts again.
#include <algorithm>

#include "core/replica/replica.hpp"

namespace reprise {

std::optional<std::int64_t> Replica::sound_since() const {
  const bool is_half_copied = log_->sparse_below() > log_->end();
  if (!in_service_ || repair_ || !log_->writable() || log_->damage() || is_half_copied) {
    return std::nullopt;
  }
  return repairs_;
}

// A record that a cut, an abort or a power loss may yet take away must not displace another.
Offset Replica::cleanable_below() const {
  if (!is_guarded(Safeguard::clean_past_hw)) return log_->written();
  return std::min(log_->last_stable(), log_->synced());
}

CompactedBelow Replica::compacted() const {
  if (!leader_) return heard_ ? heard_->compacted : CompactedBelow{};
  const auto [least, greatest] = leader_->compacted_range(log_->saved_marks().compacted_below);
  return {.by_all = least, .by_any = greatest};
}

Offset Replica::purgeable_below() const {
  const Offset ours = log_->marks().compacted_below;
  return is_guarded(Safeguard::cleaned_while_away) ? std::min(ours, compacted().by_all) : ours;
}

// As in on_follower(), only what is new is announced.
void Replica::on_follower_compacted(NodeId follower, Offset below) {
  if (!leader_) return;
  const CompactedBelow before = compacted();
  leader_->on_compacted(follower, below);
  if (compacted() != before) advance();
}

// What we copy from below the leader's marks has been through its compaction. Should we come to
// lead, we must know of its purges, so those are durable before any such record is taken.
std::optional<Replica::Repair> Replica::prepare_to_copy(const LeaderState& leader) {
  if (!can_go_on_from(leader)) {
    env_.probes.reached("a replica has missed a compaction");
    return LogOrigin{};
  }
  fits_purge_ = leader.purged_below;
  const Offset end = log_->end();
  if (end >= leader.sparse_below) return std::nullopt;

  env_.probes.reached("a follower copies a compacted log");
  CompactionMarks marks = log_->marks();
  marks.sparse_below = leader.sparse_below;
  if (end < leader.purged_below) {
    marks.purged_below = std::max(marks.purged_below, leader.purged_below);
    if (log_->saved_marks().purged_below < leader.purged_below) return marks;
  }
  if (marks != log_->marks()) log_->set_marks(marks);
  return std::nullopt;
}

// A purge that has always lain ahead of this copy does no harm: what it ended was gone before.
bool Replica::can_go_on_from(const LeaderState& leader) const {
  const Offset end = log_->end();
  if (has_compacted_past(std::max(end, leader.sparse_below))) return false;
  if (end == Offset{0} || end >= leader.purged_below) return true;
  return fits_purge_ == leader.purged_below || !is_guarded(Safeguard::cleaned_while_away);
}

// If so, we lack records for the sake of later ones, which an unclean election may have undone.
bool Replica::has_compacted_past(Offset offset) const {
  return log_->sparse_below() > offset && is_guarded(Safeguard::clean_past_hw);
}

// A copy that was left unfinished, and now leads, has marks for records that will never come.
std::optional<Replica::Repair> Replica::marks_to_lower() const {
  CompactionMarks marks = log_->marks();
  marks.lower_to(log_->end());
  if (marks == log_->marks() || !log_->writable()) return std::nullopt;
  return marks;
}

}  // namespace reprise
