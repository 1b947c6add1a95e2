// One node's part in the quorum: its Raft and its store, kept in step. The tasks that talk to other
// nodes share it. Whoever tells the Raft or the log anything calls settle() before waiting again.
#pragma once

#include <map>

#include "core/env/scope.hpp"
#include "core/quorum/quorum.hpp"
#include "core/quorum/store.hpp"

namespace reprise {

class QuorumMember {
 public:
  // The store is open.
  QuorumMember(const Env& env, DataFolder& folder, Peers& peers, QuorumSettings settings,
               QuorumStore store);

  const Env& env() const { return env_; }
  Instant now() const { return env_.clock.now(); }
  const Uuid& folder_id() const { return folder_.identity().directory; }
  Peers& peers() { return peers_; }
  const QuorumSettings& settings() const { return settings_; }
  const QuorumTiming& timing() const { return timing_; }
  Raft& raft() { return raft_; }
  const QuorumStore& store() const { return store_; }
  // To wait in one of its calls, hold store().metadata() instead: this one may be discarded.
  MetadataLog& metadata() const { return *store_.metadata(); }

  // Draws the consequences of whatever has happened, and wakes those whom they concern.
  void settle();
  // For the quorum's own tasks, and for its users. An idle quorum notifies neither.
  Signal& changed() { return changed_; }
  Signal& progress() { return progress_; }
  // The Raft's deadline is earlier than when settle() last looked.
  Signal& hurried() { return hurried_; }

  const Result<void>& health() const { return health_; }
  void fail_for_good(const Error& reason);
  // Whether the log can be neither trusted nor written, for now or for good.
  bool is_out_of_order() const { return !health_ || damage_; }
  // Has the log discarded.
  void report_damage(const Error& damage);
  // The leader lacks what this node holds for committed, as after make_sole_voter() on a node that
  // was behind. The log is discarded, and health() fails, so that all built on it is built again.
  void disown_history();
  // The outcome of a change to `log`. A failure of the disk is final.
  void check(const MetadataLog& log, const Result<void>& outcome);

  bool is_blank() const;
  // How far this node vouches for its log.
  Offset synced() const;
  // Null unless it leads in that epoch.
  Leadership* leadership_in(LeaderEpoch epoch);
  bool leads() const;

  // The log is a prefix of the leader's, which has committed so much.
  void on_leader_committed(Offset committed, bool is_established);
  // In the log as it is. That is less than committed() while a discarded log is fetched again.
  Offset readable() const { return readable_; }
  Offset committed() const { return committed_; }
  bool has_caught_up() const { return has_caught_up_; }

  // A node knows best where it is, and the log may not say so yet.
  void note_address(const Voter& who);
  PeerAddress address_of(NodeId node) const;
  // Shared by greetings and votes.
  PeerLink link_to(const PeerAddress& peer);

 private:
  // What the quorum's users can see.
  struct Outlook {
    Reign reign;
    bool leads = false;
    bool is_healthy = true;
    bool has_caught_up = false;
    Offset readable;
    LogTip tip;

    bool operator==(const Outlook&) const = default;
  };
  // What else its tasks wait for.
  struct Inlook {
    PeerAddress presumed_leader;
    Raft::Role role = Raft::Role::follower;
    Vote vote;
    bool has_saved_vote = false;
    bool is_out_of_order = false;
    bool is_in_flux = false;
    Offset synced;
    Offset known_committed;

    bool operator==(const Inlook&) const = default;
  };

  void look_at_disk();
  void open_epoch();
  void advance_commit();
  void publish();
  void report_leader(const Reign& reign) const;

  void watch_log();
  void keep_store();
  bool is_cluster_file_behind() const;
  Result<void> save_what_is_due();

  const Env& env_;
  DataFolder& folder_;
  Peers& peers_;
  const QuorumSettings settings_;
  const QuorumTiming timing_;
  QuorumStore store_;
  Raft raft_;

  Result<void> health_;
  std::optional<Error> damage_;
  bool is_disowned_ = false;
  Offset known_committed_;
  Offset readable_;
  Offset committed_;
  Offset caught_up_at_;
  bool has_caught_up_ = false;

  std::map<NodeId, Address> addresses_;
  std::map<std::pair<NodeId, Address>, PeerLink> links_;

  Outlook outlook_;
  Inlook inlook_;
  Instant deadline_ = Instant::max();
  Signal changed_;
  Signal progress_;
  Signal hurried_;
  Signal log_replaced_;
  Scope tasks_;
};

}  // namespace reprise
