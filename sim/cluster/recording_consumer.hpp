#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "net/client/consumer.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// The life of one client::Consumer, written into the history. With a group it joins that, and
// without one it reads every partition of its topic.
class RecordingConsumer {
 public:
  // What one poll gave of one log.
  struct Portion {
    LogHistory* log = nullptr;
    std::vector<Entry> entries;
  };

  RecordingConsumer(const Env& env, Cluster& cluster, Actor& self, const ConsumerPlan& plan,
                    const client::ConsumerSettings& settings);
  RecordingConsumer(const RecordingConsumer&) = delete;
  RecordingConsumer& operator=(const RecordingConsumer&) = delete;

  // Until it is asked to stop, has had its lifetime, or is fenced for good.
  bool goes_on() const;
  std::vector<Portion> poll();
  // Takes as long as the plan says.
  void work();
  void close() { consumer_.close(); }

  // The positions that differ from the group's offsets, as far as it knows those.
  client::GroupOffsets progress() const;
  void commit_progress();
  // For offsets that a transaction commits.
  client::GroupMember member() const { return consumer_.member(); }
  void note_commit(const client::GroupOffsets& offsets, TransactionId transaction);
  void note_stored(const client::GroupOffsets& offsets);
  void rewind();

  // Called within poll() and close(), before it gives up partitions.
  std::function<void()> on_revoked;

 private:
  using Partitions = std::vector<TopicPartition>;

  Time now() const { return cluster_.world().now(); }
  void join();
  LeaderEpoch coordinators_epoch() const;
  void hang();
  void tell(std::string_view verb, const Partitions& partitions);
  void start_over(const Partitions& partitions);
  Portion note_poll(const client::PolledRecords& polled);
  void note_error(const Error& error);
  void note_outcome(const client::GroupOffsets& offsets, const client::CommitOutcome& outcome);
  void note_resumption(const TopicPartition& partition, Offset offset);
  GroupProgress* progress_in(const TopicPartition& partition);

  const Env& env_;
  Cluster& cluster_;
  Actor& self_;
  const ConsumerPlan& plan_;
  const client::ConsumerSettings& settings_;
  const Time began_;
  const Instant end_;
  const int member_;
  std::map<std::pair<TopicId, std::int32_t>, std::size_t> readings_;
  std::map<std::int32_t, Time> assigned_at_;
  std::map<std::int32_t, Offset> stored_;
  std::vector<std::pair<GroupProgress*, std::size_t>> commits_under_way_;
  LeaderEpoch assigned_under_;  // Of its coordinator, when it was last given partitions.
  Error last_error_;
  client::Consumer consumer_;
};

}  // namespace reprise::sim
