#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/cleaner/cleaner_settings.hpp"
#include "core/replica/replication.hpp"

namespace reprise {

// Compacts one broker's replicas in the background, for as long as it lives: one log at a time,
// the dirtiest first. See docs/compaction.md.
class Cleaner {
 public:
  using ListReplicas = std::function<std::vector<std::shared_ptr<Replica>>()>;

  Cleaner(const Env& env, ListReplicas list, const CleanerSettings& settings);
  Cleaner(const Env& env, Replication& replication, const CleanerSettings& settings)
      : Cleaner(env, [&replication] { return replication.all(); }, settings) {}

 private:
  struct Chore {
    std::shared_ptr<Replica> replica;
    Offset below;
    double dirty_ratio = 0;
  };

  void keep_cleaning();
  std::vector<Chore> find_chores();
  std::optional<Chore> chore_for(const std::shared_ptr<Replica>& replica);
  bool carry_out(const Chore& chore);

  const Env& env_;
  const ListReplicas list_;
  const CleanerSettings settings_;
  Throttle throttle_;
  // The logs that could not be compacted, and when to try again.
  std::map<PartitionId, Instant> resting_;
  Scope tasks_;
};

}  // namespace reprise
