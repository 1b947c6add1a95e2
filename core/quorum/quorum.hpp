#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/log/data_folder.hpp"
#include "core/peer/peers.hpp"
#include "core/quorum/voters.hpp"

namespace reprise {

class QuorumMember;

struct QuorumSettings {
  bool is_controller = false;  // Only a controller may vote.
  // Where other nodes reach this controller. Without one, it is a cluster of one.
  std::optional<Address> address;
  // At most one of these two is given.
  std::vector<PeerAddress> voters;
  std::vector<Address> bootstrap_servers;
  std::chrono::milliseconds election_timeout{1000};
  std::chrono::milliseconds fetch_timeout{2000};
  std::chrono::milliseconds request_timeout{2000};
  std::int64_t bytes_between_snapshots = 20 * 1024 * 1024;
};

struct CommittedEntries {
  // These are a snapshot: they stand for all that came before `next`.
  bool start_afresh = false;
  std::vector<Bytes> entries;
  Offset next;
};

// The metadata log, kept by Raft among the voters, and copied by every other node. It does not know
// what its entries mean.
class Quorum {
 public:
  static constexpr std::string_view log_name = "__cluster_metadata";
  static constexpr TopicId log_topic{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};

  // Waits for the disk, and for no other node. A lone voter leads when this returns. Serves the
  // quorum's requests on `peers`, which must answer no more once the Quorum is destroyed.
  static Result<std::unique_ptr<Quorum>> open(const Env& env, DataFolder& folder, Peers& peers,
                                              const QuorumSettings& settings);
  ~Quorum();

  // Notified when anything below may have changed.
  Signal& progress();
  // Fails, for good, once this node cannot take part: kafka_storage_error if its disk has failed,
  // and inconsistent_cluster_id if the quorum is another cluster's.
  Result<void> health() const;

  // None until this node has founded or joined a cluster. Then it belongs to the data folder.
  const Uuid& cluster_id() const;
  LeaderEpoch epoch() const;
  // None while this node knows of none.
  NodeId leader() const;
  // Whether this node leads, and a record of its own epoch is committed.
  bool leads() const;
  // Whether this node is a voter by what it knows to be committed, and is fit to vote.
  bool votes() const;
  // Whether this node has, since it started, held all that a leader had committed at that time.
  bool has_caught_up() const;
  // As far as this node knows, and can read. It never falls.
  Offset committed() const;
  Offset end() const;

  // The entries are committed together or not at all. Never waits. Both fail with not_controller
  // unless this node leads in `epoch`.
  Result<void> propose(LeaderEpoch epoch, const std::vector<Bytes>& entries);
  Result<void> wait_until_committed(LeaderEpoch epoch, Offset end);

  // Some of what is committed, from an offset that an earlier read returned, or from 0. If the
  // log was found damaged, this waits until it has been fetched again.
  Result<CommittedEntries> read(Offset from);

  // Whether the log has grown enough since the last snapshot.
  bool wants_snapshot() const;
  // The entries stand for all below `end`, which a read has returned as `next`.
  Result<void> save_snapshot(Offset end, const std::vector<Bytes>& entries);

  // The way to the leader, once one is known; to this node itself if it leads. It goes on working
  // for as long as it can after health() has failed.
  Result<PeerLink> leader_link(Instant deadline);

  // For good: this node stands no more. If it leads, the voter that is furthest along takes over.
  // Returns when another leads, when none can, or at the deadline.
  void hand_over(Instant deadline);

  // Any node may ask these; the leader answers. The id of a node's data folder will do for its
  // directory id as a voter.
  Result<QuorumDescription> describe(Instant deadline);
  Result<void> add_voter(const Voter& voter, Instant deadline);
  Result<void> remove_voter(NodeId node, const Uuid& directory, Instant deadline);

 private:
  struct Parts;

  explicit Quorum(std::unique_ptr<Parts> parts);
  QuorumMember& member() const;

  std::unique_ptr<Parts> parts_;
};

// Fails with unsupported_version if a later release has written one of the quorum's files. Ask
// before the data folder is opened, which changes it.
Result<void> check_quorum_versions(const Env& env, const std::string& path);

// For a data folder that cannot be opened because of `damage`. The node gives up its metadata log,
// for which nothing vouches any more, and is readmitted like one with an empty disk. Fails if no
// other node can repair it.
Result<void> give_up_metadata(const Env& env, const std::string& path, NodeId self,
                              const QuorumSettings& settings, const Error& damage);

// For when a majority of the voters is lost for good: makes this stopped node the only voter, and
// its log the truth. Whatever the others had committed beyond that is lost.
Result<void> make_sole_voter(const Env& env, DataFolder& folder);

}  // namespace reprise
