// All that the quorum keeps in a data folder:
//
//   cluster                  which cluster the folder belongs to, and its voters when last seen
//   __cluster_metadata-0/    the log and its snapshot, and
//     vote                   the voter's directory id, epoch and vote
//
// The log's folder is one voter's memory. If any of it is lost, all of it goes, and the node comes
// back under a new directory id, as one that has promised nothing.
#pragma once

#include "core/log/data_folder.hpp"
#include "core/quorum/metadata_log.hpp"
#include "core/quorum/raft.hpp"

namespace reprise {

class QuorumStore {
 public:
  QuorumStore(const Env& env, DataFolder& folder) : env_(env), folder_(folder) {}

  // Discards what is damaged, unless it is the only voter's. `knows_no_others` says that the
  // settings name no other node.
  Result<void> open(bool knows_no_others);
  // See give_up_metadata().
  static Result<void> give_up(const Env& env, const std::string& path, NodeId self,
                              bool knows_no_others, const Error& damage);
  // For a stopped node. See make_sole_voter().
  Result<void> seize();

  // Another after discard().
  const std::shared_ptr<MetadataLog>& metadata() const { return metadata_; }
  const Uuid& directory() const { return directory_; }
  const Vote& vote() const { return vote_; }
  // Empty until the founding is known to be committed.
  const Membership& cluster() const { return cluster_; }
  // Whether the folder may have been part of a cluster, whatever its log says now.
  bool has_belonged() const;

  // One of these at a time.
  Result<void> save_vote(Vote vote);
  Result<void> save_cluster(Membership committed);
  Result<void> discard(Vote latest);

  // What to tell the operator of a lone voter.
  Error beyond_repair(const Error& damage) const;

 private:
  Result<void> load_cluster();
  Result<void> load_vote();
  Result<void> load_log();
  Result<void> check_cluster();
  std::string log_folder() const;

  const Env& env_;
  DataFolder& folder_;
  std::shared_ptr<MetadataLog> metadata_;
  Uuid directory_;
  Vote vote_;
  Membership cluster_;
  bool has_cluster_file_ = false;
};

}  // namespace reprise
