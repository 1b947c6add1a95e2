#pragma once

#include <memory>
#include <vector>

#include "core/env/scope.hpp"
#include "core/log/data_folder.hpp"
#include "core/quorum/raft.hpp"

namespace reprise {

// A node id with a directory id: a node whose disk was wiped has forgotten its promises, and is
// another voter.
struct Voter {
  NodeId node;
  Uuid directory;

  void fields(auto& f) {
    f(node);
    f(directory);
  }
  bool operator==(const Voter&) const = default;
};

// A leader's first entry. That of the first leader founds the cluster.
struct Membership {
  static constexpr Format format{"RPQM", 1};

  Uuid cluster_id;
  std::vector<Voter> voters;

  void fields(auto& f) {
    f(cluster_id);
    f(voters);
  }
};

struct CommittedEntries {
  std::vector<Bytes> entries;
  Offset next;
};

// The metadata log, kept by Raft among the voters. It does not know what its entries mean.
class Quorum {
 public:
  static constexpr std::string_view log_name = "__cluster_metadata";
  static constexpr TopicId log_topic{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};

  // Founds a cluster if the folder is blank. Returns when this node is the established leader.
  static Result<std::unique_ptr<Quorum>> open(const Env& env, DataFolder& folder);

  const Uuid& cluster_id() const { return membership_.cluster_id; }
  NodeId leader() const { return self_.node; }
  Offset committed() const { return raft_.committed(); }
  Offset end() const { return log_->end(); }
  // Notified when committed() moves, and when it never will again.
  Signal& progress() { return progress_; }

  // The entries are committed together or not at all. Never waits.
  Result<void> propose(const std::vector<Bytes>& entries);
  Result<void> wait_until_committed(Offset end);

  // Some of what is committed, from an offset that an earlier read returned, or from 0.
  Result<CommittedEntries> read(Offset from);

 private:
  Quorum(const Env& env, Voter self, std::shared_ptr<Log> log, Membership membership, Vote vote);

  Result<void> get_elected();
  void append(std::span<const Record> records);
  void report_own_progress();

  const Env& env_;
  const Voter self_;
  const std::shared_ptr<Log> log_;
  Membership membership_;
  Raft raft_;
  Signal progress_;
  Scope tasks_;
};

}  // namespace reprise
