// What a leader knows of the copies of its log, and what follows from that: what is committed,
// whether it still has a majority, who should succeed it, and who should have a seat. No I/O.
#pragma once

#include <map>
#include <optional>

#include "core/quorum/messages.hpp"
#include "core/quorum/timing.hpp"

namespace reprise {

class Leadership {
 public:
  struct Copy {
    Fetcher fetcher;
    Offset end;
    Offset synced{0};
    Instant fetched_at;
    // When it last showed that the traffic flows both ways.
    std::optional<Instant> in_touch_at;
    // The latest time of which it is known to hold all that the leader then held.
    std::optional<Instant> caught_up_at;
    Offset leader_end_at_fetch;
  };

  // `start` is where the leader's first record will go.
  Leadership(VoterKey self, VoterSet voters, Offset start, QuorumTiming timing,
             Safeguards safeguards, Instant now);

  void on_own_log(const VoterSet& voters, Offset end, Offset synced);
  // From one whose log is a prefix of the leader's.
  void on_fetch(const Fetcher& from, Offset end, Offset synced, Instant now);
  // From one whose log is not. That shows only that it is there.
  void on_contact(const Fetcher& from, Instant now);

  Offset start() const { return start_; }
  Offset committed() const { return committed_; }
  // Until a record of its own is committed, a leader does not know what else is, and must not act.
  bool is_established() const { return committed_ > start_; }

  // When it must resign, unless more voters fetch.
  Instant majority_lasts_until() const;
  bool is_in_touch(const VoterKey& key, Instant now) const;
  bool has_majority_in(const VoterSet& voters, Instant now) const;
  bool has_caught_up(const VoterKey& key, Instant now) const;

  // The willing voter that is furthest along. Null if there is none.
  const Copy* successor(Instant now) const;
  // The next voter set, if a fetch from this node calls for one.
  std::optional<VoterSet> amendment_for(const Fetcher& from, Instant now) const;

  // Whether its node has since fetched under another directory.
  bool is_superseded(const VoterKey& key) const;
  // Null if it has not fetched.
  const Copy* copy_of(const VoterKey& key) const;
  const std::map<VoterKey, Copy>& copies() const { return copies_; }

 private:
  Copy& note_contact(const Fetcher& from, Instant now);
  void advance_commit();
  bool is_abandoned(const Voter& seat, Instant now) const;

  VoterKey self_;
  VoterSet voters_;
  Offset start_;
  QuorumTiming timing_;
  Safeguards safeguards_;
  Instant elected_at_;
  Offset end_;
  Offset synced_{0};
  Offset committed_{0};
  std::map<VoterKey, Copy> copies_;
};

}  // namespace reprise
