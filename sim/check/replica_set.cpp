#include "sim/check/replica_set.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/check/log_view.hpp"

namespace reprise::sim {
namespace {

std::string describe_batch(const ShadowBatch& batch) {
  return fmt::format("{} of epoch {}", describe_offsets(batch.offset, batch.end - 1), batch.epoch);
}

}  // namespace

ReplicaSet::ReplicaSet(const History& history, const PartitionId& partition, Findings& findings)
    : history_(history),
      findings_(findings),
      name_(history.name_of(partition)),
      is_metadata_(partition == history.metadata_log) {}

void ReplicaSet::hear(const Testimony& testimony) {
  const Fact& fact = testimony.fact;
  Copy& copy = copies_[testimony.node];
  if (fact.kind == Fact::Kind::committed) return commit(testimony, copy);
  if (fact.kind == Fact::Kind::leads) return begin_term(testimony, copy);
  if (fact.kind == Fact::Kind::compacted && !crosses_gap(fact)) return note_compaction(testimony);

  check_claim(testimony, copy);
  check_gap(testimony, copy);
  const Offset synced = copy.log.synced();
  const Offset end = copy.log.end();
  copy.log.apply(fact, succession_.compacted_below());
  copy.checked = std::min({copy.checked, end, copy.log.end()});
  if (copy.log.synced() > synced) copy.synced_at = testimony.at;
  if (fact.kind != Fact::Kind::recovered) return;
  for (const Term& term : succession_.terms) {
    if (term.leader == testimony.node) copy.led_before_restart = term.epoch;
  }
}

void ReplicaSet::wipe(NodeId node) {
  copies_.erase(node);
  // If no copy is left, what comes next is the log of another cluster.
  if (!is_metadata_ || !copies_.empty()) return;
  ledger_.clear();
  succession_ = {};
}

// A log may come back damaged, or not at all, only from a disk that was harmed.
void ReplicaSet::check_claim(const Testimony& testimony, const Copy& copy) {
  const auto& [at, node, fact] = testimony;
  const bool is_short = fact.kind == Fact::Kind::recovered && fact.offset < copy.log.synced();
  const bool is_gone = (fact.kind == Fact::Kind::damaged || fact.kind == Fact::Kind::created) &&
                       copy.log.synced() > Offset{0};
  if (!is_short && !is_gone) return;
  const auto explains = [&](const DiskHarm& harm) {
    return !harm.wiped && harm.node == testimony.node && harm.at <= testimony.at;
  };
  if (is_gone && std::ranges::any_of(history_.disk_harms, explains)) return;

  std::string fate = fact.kind == Fact::Kind::damaged ? "finds it damaged" : "no longer has it";
  if (is_short) fate = fmt::format("recovers it only below offset {}", fact.offset);
  const std::string claim =
      fmt::format("{} has synced {} below offset {}", name_of(node), name_, copy.log.synced());
  findings_.add({AnomalyKind::unsynced_claim,
                 1,
                 fmt::format("{}, and then {}", claim, fate),
                 {{copy.synced_at, claim}, {at, fmt::format("{} {}", name_of(node), fate)}},
                 name_});
}

void ReplicaSet::check_gap(const Testimony& testimony, const Copy& copy) {
  const auto& [at, node, fact] = testimony;
  const Offset expected = std::max(copy.log.end(), succession_.compacted_below());
  if (fact.kind != Fact::Kind::appended && !crosses_gap(fact)) return;
  const Offset next = crosses_gap(fact) ? fact.end : fact.offset;
  if (next <= expected) return;
  diverge(at, fmt::format("{} leaves out {} of {}, which nobody has compacted", name_of(node),
                          describe_offsets(expected, next - 1), name_));
}

void ReplicaSet::note_compaction(const Testimony& testimony) {
  if (testimony.fact.end <= succession_.compacted_below()) return;
  succession_.compactions.push_back({testimony.at, testimony.fact.end});
}

void ReplicaSet::begin_term(const Testimony& testimony, const Copy& copy) {
  const auto& [at, node, fact] = testimony;
  std::vector<Term>& terms = succession_.terms;
  const auto place = std::ranges::lower_bound(terms, fact.epoch, {}, &Term::epoch);
  if (place != terms.end() && place->epoch == fact.epoch) {
    return check_sole_leader(testimony, *place, copy);
  }
  // A node that is slow to hear of its election may have been replaced already.
  const bool is_newest = place == terms.end();
  Term& term = *terms.insert(place, {fact.epoch, node, at, fact.offset});
  const Commitment* missing = is_newest ? first_missing_from(copy, fact.offset) : nullptr;
  if (missing == nullptr) return;

  const Commitment first_lost = *missing;
  ledger_.erase(ledger_.find(first_lost.batch.end), ledger_.end());
  for (auto& [id, other] : copies_) {
    other.checked = std::min(other.checked, first_lost.batch.offset);
  }
  lose(term, first_lost);
}

// A leader that restarts may have lost its tail, so it too needs a new epoch.
void ReplicaSet::check_sole_leader(const Testimony& testimony, const Term& term, const Copy& copy) {
  const bool is_the_same = term.leader == testimony.node;
  if (is_the_same && copy.led_before_restart < term.epoch) return;
  const auto taking_office = [&](Time at, NodeId node) {
    return Event{at, fmt::format("{} leads {} in epoch {}", name_of(node), name_, term.epoch)};
  };
  findings_.add(
      {AnomalyKind::two_leaders,
       1,
       fmt::format("epoch {} of {} is led by {}, and by {}{}", term.epoch, name_,
                   name_of(term.leader), name_of(testimony.node),
                   is_the_same ? " after a restart" : ""),
       {taking_office(term.began, term.leader), taking_office(testimony.at, testimony.node)},
       name_});
}

void ReplicaSet::lose(Term& term, const Commitment& first_lost) {
  const Offset from = first_lost.batch.offset;
  if (term.lost_from && *term.lost_from <= from) return;
  term.lost_from = from;
  if (!is_metadata_) return;
  diverge(term.began,
          fmt::format("{} leads {} without the committed {}", name_of(term.leader), name_,
                      describe_batch(first_lost.batch)),
          {describe(first_lost)});
}

void ReplicaSet::commit(const Testimony& testimony, Copy& copy) {
  const auto& [at, node, fact] = testimony;
  if (fact.offset > copy.log.end()) {
    diverge(at, fmt::format("{} commits {} below offset {}, but its copy ends at {}", name_of(node),
                            name_, fact.offset, copy.log.end()));
  }
  for (const ShadowBatch& batch : copy.log.between(copy.checked, fact.offset)) {
    if (Term* successor = successor_without(fact.epoch, batch.offset)) {
      return lose(*successor, {batch, node, at});
    }
    enter({batch, node, at});
    copy.checked = batch.end;
  }
}

void ReplicaSet::enter(const Commitment& commitment) {
  const ShadowBatch& batch = commitment.batch;
  const auto there = ledger_.upper_bound(batch.offset);
  if (there == ledger_.end() || there->second.batch.offset >= batch.end) {
    ledger_.emplace_hint(there, batch.end, commitment);
  } else if (const Commitment& first = there->second; !first.batch.matches(batch)) {
    diverge(commitment.at,
            fmt::format("{} commits {} of {}, where {} had committed another batch",
                        name_of(commitment.by), describe_batch(batch), name_, name_of(first.by)),
            {describe(first)});
  }
}

// A later leader that cannot have what a node, still in `epoch`, holds at that offset.
Term* ReplicaSet::successor_without(LeaderEpoch epoch, Offset offset) {
  std::vector<Term>& terms = succession_.terms;
  const auto later = std::ranges::upper_bound(terms, epoch, {}, &Term::epoch);
  const auto found = std::find_if(later, terms.end(), [&](const Term& term) {
    return offset >= term.lost_from.value_or(term.start);
  });
  return found == terms.end() ? nullptr : &*found;
}

const ReplicaSet::Commitment* ReplicaSet::first_missing_from(const Copy& copy, Offset end) const {
  const Offset from = std::min(std::max(copy.checked, copy.log.floor()), end);
  const auto missing = std::find_if(
      ledger_.upper_bound(from), ledger_.end(),
      [&](const auto& entry) { return entry.first > end || !copy.log.holds(entry.second.batch); });
  return missing == ledger_.end() ? nullptr : &missing->second;
}

void ReplicaSet::call_roll(Time at, const std::vector<NodeId>& in_sync) {
  for (const NodeId node : in_sync) {
    const Copy& copy = copies_[node];
    if (const Commitment* missing = first_missing_from(copy, copy.log.end())) {
      diverge(at,
              fmt::format("{} is in sync at the end, without the committed {} of {}", name_of(node),
                          describe_batch(missing->batch), name_),
              {describe(*missing)});
      continue;
    }
    const ShadowLog& first = copies_[in_sync.front()].log;
    const auto shared = copy.log.between(first.floor(), first.end());
    const auto odd = std::ranges::find_if(shared, [&](auto& batch) { return !first.holds(batch); });
    if (odd == shared.end()) continue;
    diverge(at, fmt::format("{} and {} are in sync at the end, but differ at offset {} of {}",
                            name_of(in_sync.front()), name_of(node), odd->offset, name_));
  }
}

void ReplicaSet::diverge(Time at, const std::string& text, std::vector<Event> moments) {
  moments.push_back({at, text});
  findings_.add({AnomalyKind::replica_divergence, 1, text, std::move(moments), name_});
}

Event ReplicaSet::describe(const Commitment& commitment) const {
  return {commitment.at, fmt::format("{} commits {} of {}", name_of(commitment.by),
                                     describe_batch(commitment.batch), name_)};
}

}  // namespace reprise::sim
