// What the members of a quorum say to each other. Every message tells its sender's epoch, and
// whoever hears of a later epoch enters it.
#pragma once

#include <algorithm>
#include <vector>

#include "core/log/leader_epochs.hpp"
#include "core/peer/peers.hpp"
#include "core/quorum/membership.hpp"

namespace reprise {

// Where a log ends. The greater of two holds all that is committed in the other.
struct LogTip {
  LeaderEpoch epoch;  // Of the last record.
  Offset end{0};

  void fields(auto& f) {
    f(epoch);
    f(end);
  }
  auto operator<=>(const LogTip&) const = default;
};

struct Reign {
  LeaderEpoch epoch{0};
  PeerAddress leader;  // None, unless the sender leads or hears from one who does.

  void fields(auto& f) {
    f(epoch);
    f(leader);
  }
  bool operator==(const Reign&) const = default;
};

// Is answered in kind. So a node looks for the leader, a leader announces itself, and a founder
// learns who is blank.
struct QuorumGreeting {
  static constexpr PeerApi api{10'000, "QuorumGreeting"};
  using Response = QuorumGreeting;

  Voter from;
  Reign reign;
  // It knows of no cluster. Its log is empty, or holds a founding that may never be committed.
  bool is_blank = false;
  LogTip tip;

  void fields(auto& f) {
    f(from);
    f(reign);
    f(is_blank);
    f(tip);
  }
};

enum class Ballot : std::int8_t {
  pre_vote,  // "Would you, in the next epoch?" It binds nobody.
  vote,
  founding,  // A vote that only a blank node grants.
};

struct VoteAnswer {
  Reign reign;
  bool is_granted = false;

  void fields(auto& f) {
    f(reign);
    f(is_granted);
  }
};

struct AskForVote {
  static constexpr PeerApi api{10'001, "AskForVote"};
  using Response = VoteAnswer;

  Ballot ballot = Ballot::vote;
  LeaderEpoch epoch;
  Voter candidate;
  LogTip tip;
  VoterKey voter;

  void fields(auto& f) {
    f(ballot);
    f(epoch);
    f(candidate);
    f(tip);
    f(voter);
  }
};

// What a node says of itself whenever it fetches.
struct Fetcher {
  Voter who;
  Uuid folder_id;  // What an operator finds in its data folder.
  LeaderEpoch epoch;
  bool is_controller = false;
  bool would_lead = false;
  // That its requests arrive does not show that the answers do.
  bool hears_leader = false;

  void fields(auto& f) {
    f(who);
    f(folder_id);
    f(epoch);
    f(is_controller);
    f(would_lead);
    f(hears_leader);
  }
};

// How a log stands to the leader's.
enum class Likeness : std::int8_t { prefix, diverged, needs_snapshot };

struct FetchedMetadata {
  Reign reign;
  // If the sender has just resigned: who should stand at once.
  NodeId successor;
  Likeness likeness = Likeness::prefix;
  // If diverged: the leader's latest epoch that is not above the fetcher's, and where it ends.
  LogTip shared;
  Offset committed{0};
  // Whether `committed` takes in all that earlier leaders have committed.
  bool is_established = false;
  std::vector<Bytes> batches;

  void fields(auto& f) {
    f(reign);
    f(successor);
    f(likeness);
    f(shared);
    f(committed);
    f(is_established);
    f(batches);
  }
};

// Is held until there are records, the commit point moves, or the leader resigns.
struct FetchMetadata {
  static constexpr PeerApi api{10'002, "FetchMetadata"};
  using Response = FetchedMetadata;

  Fetcher from;
  // A node that cannot write still wants to know who leads.
  bool only_listens = false;
  Uuid cluster_id;  // As in its log, where that may be a founding that was never committed.
  LogTip tip;
  Offset synced{0};
  Offset committed{0};  // As this leader last told it.
  std::int32_t max_wait_ms = 0;

  void fields(auto& f) {
    f(from);
    f(only_listens);
    f(cluster_id);
    f(tip);
    f(synced);
    f(committed);
    f(max_wait_ms);
  }
};

struct SnapshotPiece {
  Offset end;  // Tells one snapshot from the next.
  std::uint64_t whole_size = 0;
  Bytes bytes;

  void fields(auto& f) {
    f(end);
    f(whole_size);
    f(bytes);
  }
};

// Of the leader's latest snapshot.
struct FetchSnapshotPiece {
  static constexpr PeerApi api{10'003, "FetchSnapshotPiece"};
  using Response = SnapshotPiece;

  Fetcher from;
  std::uint64_t position = 0;

  void fields(auto& f) {
    f(from);
    f(position);
  }
};

struct AskAboutQuorum {
  static constexpr PeerApi api{10'004, "AskAboutQuorum"};
  using Response = QuorumDescription;

  void fields(auto& /*f*/) {}
};

// not_controller says that nothing was done. After request_timed_out, it may have been.
struct ChangeVoters {
  static constexpr PeerApi api{10'005, "ChangeVoters"};
  using Response = Done;

  Voter voter;
  bool adds = false;
  // An earlier try may have worked, so to find the change made is no error.
  bool is_repeated = false;
  std::int32_t max_wait_ms = 0;

  void fields(auto& f) {
    f(voter);
    f(adds);
    f(is_repeated);
    f(max_wait_ms);
  }
};

inline std::int32_t in_milliseconds(Duration duration) {
  const std::int64_t count = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(count, 0, INT32_MAX));
}

}  // namespace reprise
