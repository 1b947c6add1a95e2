#pragma once

#include <functional>
#include <set>

#include "core/env/scope.hpp"
#include "core/replica/fetch_session.hpp"

namespace reprise {

// Returns when the controller has decided, and this broker's replicas know.
using AskController = std::function<Result<void>(Change)>;

// Does for the replicas what they cannot do without waiting: repairs, and telling the controller.
// Whatever piles up during one round goes together into the next.
class Upkeep {
 public:
  Upkeep(const Env& env, FollowerId self, FindReplica find, AskController ask);

  void on_change(const Replica& replica);
  // This broker should have a log for the partition, and cannot make one.
  void report_absent(const PartitionId& partition);

 private:
  class Backlog {
   public:
    void add(const PartitionId& partition);
    // Waits until there is something.
    std::set<PartitionId> take(const Env& env);

   private:
    std::set<PartitionId> partitions_;
    Signal added_;
  };

  void keep_repairing();
  void keep_proposing();
  void keep_reporting_damage();
  bool tell_controller(Change change, const std::set<PartitionId>& partitions, Backlog& backlog);

  const Env& env_;
  const FollowerId self_;
  const FindReplica find_;
  const AskController ask_;
  Backlog to_repair_;
  Backlog to_propose_;
  Backlog to_report_;
  Scope tasks_;
};

}  // namespace reprise
