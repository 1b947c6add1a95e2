// The voter set lives in the log. A node goes by the latest one that its log holds, committed or
// not, and returns to the one before if that record is cut.
#pragma once

#include <vector>

#include "core/log/sealed.hpp"
#include "core/quorum/voters.hpp"

namespace reprise {

// Whose promise a vote or an acknowledgement is.
struct VoterKey {
  NodeId node;
  Uuid directory;

  void fields(auto& f) {
    f(node);
    f(directory);
  }
  auto operator<=>(const VoterKey&) const = default;
};

inline VoterKey key_of(const Voter& voter) {
  return {voter.node, voter.directory};
}

// One seat for each node id, in their order. A seat without a directory is vacant: it counts
// towards the size of a majority, and never votes.
class VoterSet {
 public:
  VoterSet() = default;
  explicit VoterSet(const std::vector<Voter>& voters);

  auto begin() const { return seats_.begin(); }
  auto end() const { return seats_.end(); }
  std::size_t size() const { return seats_.size(); }
  std::size_t majority() const { return size() / 2 + 1; }

  // Null if there is none.
  const Voter* seat_of(NodeId node) const;
  bool contains(const VoterKey& key) const;
  bool is_only(NodeId node) const { return size() == 1 && seats_.front().node == node; }

  // In a new seat, or in that of its node id.
  VoterSet with(const Voter& voter) const;
  VoterSet without(NodeId node) const;

  void fields(auto& f) { f(seats_); }
  bool operator==(const VoterSet&) const = default;

 private:
  std::vector<Voter> seats_;
};

// "1, 2, 3 (vacant)"
std::string to_string(const VoterSet& voters);

// The first record of every leader, and the record of every change of voters.
struct Membership {
  static constexpr Format format{"RPQM", 1};

  Uuid cluster_id;
  VoterSet voters;

  void fields(auto& f) {
    f(cluster_id);
    f(voters);
  }
  bool operator==(const Membership&) const = default;
};

class MembershipHistory {
 public:
  // `end` is the offset after its record.
  void record(Offset end, Membership membership);
  void forget_above(Offset end);
  // Keeps the one that is in force at `end`.
  void forget_below(Offset end);

  // What a log that ends at `end` goes by. Empty before the first record.
  const Membership& at(Offset end) const;
  const Membership& latest() const { return entries_.back().membership; }
  Offset latest_end() const { return entries_.back().end; }

 private:
  struct Entry {
    Offset end{0};
    Membership membership;
  };

  std::vector<Entry>::const_iterator in_force_at(Offset end) const;

  std::vector<Entry> entries_ = std::vector<Entry>(1);
};

}  // namespace reprise
