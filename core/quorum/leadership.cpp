#include "core/quorum/leadership.hpp"

#include <algorithm>
#include <functional>

namespace reprise {
namespace {

constexpr std::chrono::minutes observer_memory{5};

// The greatest value that a majority of the voters has reached.
template <class Measure>
auto reached_by_majority(const VoterSet& voters, Measure measure) {
  std::vector<std::invoke_result_t<Measure, VoterKey>> values;
  values.reserve(voters.size());
  for (const Voter& voter : voters) values.push_back(measure(key_of(voter)));
  std::ranges::sort(values, std::greater{});
  return values[voters.majority() - 1];
}

}  // namespace

Leadership::Leadership(VoterKey self, VoterSet voters, Offset start, QuorumTiming timing,
                       Safeguards safeguards, Instant now)
    : self_(self),
      voters_(std::move(voters)),
      start_(start),
      timing_(timing),
      safeguards_(safeguards),
      elected_at_(now),
      end_(start) {}

void Leadership::on_own_log(const VoterSet& voters, Offset end, Offset synced) {
  invariant(voters.contains(self_), "a leader hands over before it is removed");
  end_ = end;
  if (synced == synced_ && voters == voters_) return;
  voters_ = voters;
  synced_ = synced;
  advance_commit();
}

void Leadership::on_fetch(const Fetcher& from, Offset end, Offset synced, Instant now) {
  const Copy* known = copy_of(key_of(from.who));
  const Instant fetched_before = known != nullptr ? known->fetched_at : now;
  Copy& copy = note_contact(from, now);
  if (end >= end_) {
    copy.caught_up_at = now;
  } else if (copy.leader_end_at_fetch.known() && end >= copy.leader_end_at_fetch) {
    copy.caught_up_at = fetched_before;
  }
  copy.leader_end_at_fetch = end_;
  copy.end = end;
  if (std::min(synced, end) <= copy.synced) return;
  copy.synced = std::min(synced, end);
  advance_commit();
}

void Leadership::on_contact(const Fetcher& from, Instant now) {
  note_contact(from, now).leader_end_at_fetch = {};
}

Leadership::Copy& Leadership::note_contact(const Fetcher& from, Instant now) {
  if (!copies_.contains(key_of(from.who))) {
    std::erase_if(copies_, [&](const auto& entry) {
      return !voters_.contains(entry.first) && now - entry.second.fetched_at > observer_memory;
    });
  }
  Copy& copy = copies_[key_of(from.who)];
  copy.fetcher = from;
  copy.fetched_at = now;
  if (from.hears_leader) copy.in_touch_at = now;
  return copy;
}

void Leadership::advance_commit() {
  const Offset on_majority = reached_by_majority(voters_, [&](const VoterKey& key) {
    if (key == self_) return synced_;
    const Copy* copy = copy_of(key);
    return copy != nullptr ? copy->synced : Offset{0};
  });
  // An older epoch's record can be overwritten even after it has reached a majority. It is safe
  // only once a record of this epoch stands behind it there.
  if (on_majority <= start_ && safeguards_.guard_against(Safeguard::old_epoch_commit)) return;
  committed_ = std::max(committed_, on_majority);
}

Instant Leadership::majority_lasts_until() const {
  if (!safeguards_.guard_against(Safeguard::partial_partition)) return Instant::max();
  return reached_by_majority(voters_, [&](const VoterKey& key) {
    if (key == self_) return Instant::max();
    const Copy* copy = copy_of(key);
    const Instant last = copy != nullptr ? copy->in_touch_at.value_or(elected_at_) : elected_at_;
    return last + timing_.resign_after();
  });
}

bool Leadership::is_in_touch(const VoterKey& key, Instant now) const {
  if (key == self_) return true;
  const Copy* copy = copy_of(key);
  return copy != nullptr && copy->in_touch_at && now - *copy->in_touch_at < timing_.fetch_timeout;
}

bool Leadership::has_majority_in(const VoterSet& voters, Instant now) const {
  return reached_by_majority(
             voters, [&](const VoterKey& key) { return is_in_touch(key, now) ? 1 : 0; }) == 1;
}

bool Leadership::has_caught_up(const VoterKey& key, Instant now) const {
  const Copy* copy = copy_of(key);
  return copy != nullptr && copy->caught_up_at && is_in_touch(key, now) &&
         now - *copy->caught_up_at < timing_.fetch_timeout;
}

const Leadership::Copy* Leadership::successor(Instant now) const {
  // Of two that are level, the one that fetched last is the less likely to have died since.
  const auto merit = [](const Copy& copy) { return std::pair{copy.end, copy.fetched_at}; };
  const Copy* best = nullptr;
  for (const auto& [key, copy] : copies_) {
    if (!voters_.contains(key) || !copy.fetcher.would_lead || !is_in_touch(key, now)) continue;
    if (best == nullptr || merit(copy) > merit(*best)) best = &copy;
  }
  return best;
}

// A seat passes to a node's new directory in two changes, by way of a vacancy. In one, the leader
// and the newcomer would be a majority, while a vote that the old directory cast before it was lost
// could still elect the third voter, who lacks what those two commit. To commit the vacancy takes a
// majority of the others, and that meets every majority in which the old directory had a part.
std::optional<VoterSet> Leadership::amendment_for(const Fetcher& from, Instant now) const {
  const Voter& who = from.who;
  const Voter* seat = voters_.seat_of(who.node);
  if (seat == nullptr || *seat == who || who.node == self_.node) return std::nullopt;
  if (!from.is_controller || who.address.host.empty()) return std::nullopt;
  if (seat->directory == who.directory) return voters_.with(who);

  if (!has_caught_up(key_of(who), now)) return std::nullopt;
  if (!seat->directory.known()) return voters_.with(who);
  VoterSet vacated = voters_.with({.node = who.node, .address = who.address});
  if (!is_abandoned(*seat, now) || !has_majority_in(vacated, now)) return std::nullopt;
  return vacated;
}

// So that neither a late message from a former directory, nor a second process with the same node
// id, unseats a voter that is alive.
bool Leadership::is_abandoned(const Voter& seat, Instant now) const {
  const Copy* holder = copy_of(key_of(seat));
  return now - (holder != nullptr ? holder->fetched_at : elected_at_) >= timing_.fetch_timeout;
}

bool Leadership::is_superseded(const VoterKey& key) const {
  const Instant last = copies_.at(key).fetched_at;
  return std::ranges::any_of(copies_, [&](const auto& other) {
    return other.first.node == key.node && other.second.fetched_at > last;
  });
}

const Leadership::Copy* Leadership::copy_of(const VoterKey& key) const {
  const auto copy = copies_.find(key);
  return copy == copies_.end() ? nullptr : &copy->second;
}

}  // namespace reprise
