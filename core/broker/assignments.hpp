#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "core/broker/metadata_feed.hpp"
#include "core/replica/replication.hpp"

namespace reprise {

class DataFolder;

// Keeps this broker's logs, and the replicas on them, in step with what the metadata assigns to it.
class Assignments {
 public:
  using SettingsOf = std::function<TopicSettings(const TopicImage&)>;

  Assignments(const Env& env, const Image& image, DataFolder& folder, Replication& replication,
              SettingsOf settings_of);

  // Updates, removes and makes replicas. The image must stand still meanwhile. A partition whose
  // folder cannot be made is offline here until a later call succeeds.
  void reconcile(const Touched& touched);
  bool has_unfinished_work() const { return !unfinished_.empty(); }

 private:
  using Partitions = std::map<TopicId, std::set<std::int32_t>>;

  Partitions partitions_in(const Touched& touched) const;
  void add_topic(Partitions& partitions, const TopicId& topic) const;
  bool is_ours(const PartitionId& partition) const;

  void update_replicas(const TopicId& topic, const std::set<std::int32_t>& indexes);
  void remove_strays(const Partitions& partitions);
  void make_missing_logs(const Partitions& partitions);
  void take_up_new_logs(const TopicId& topic, const std::set<std::int32_t>& indexes,
                        const Result<void>& made);
  void condemn_if_ahead(Log& log, const PartitionState& state) const;

  const Env& env_;
  const NodeId self_;
  const Image& image_;
  DataFolder& folder_;
  Replication& replication_;
  const SettingsOf settings_of_;
  std::set<PartitionId> unfinished_;
  std::set<PartitionId> failed_before_;
  std::set<PartitionId> missing_;  // Their folders were gone at start.
};

}  // namespace reprise
