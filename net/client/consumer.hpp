#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/env/scope.hpp"
#include "net/client/brokers.hpp"
#include "net/client/cursor.hpp"
#include "net/wire/fetch.hpp"

namespace reprise::client {

struct PolledRecords {
  TopicPartition partition;
  TopicId topic_id;
  std::vector<Record> records;
  LeaderEpoch leader_epoch;  // Of the leader that served them, which may since have been deposed.
};

// Reads the partitions that it is assigned, each from a position of its own. It belongs to one
// task. If a topic is deleted and created again, its positions start over by auto.offset.reset.
// If a new leader lacks records that were read, it goes back to where the two logs part.
class Consumer {
 public:
  Consumer(const Env& env, ConsumerSettings settings);

  // Partitions that were assigned before keep their positions.
  void assign(const std::vector<TopicPartition>& partitions);
  // Every partition of the topic as well, now and as they are added.
  void assign_all(const std::string& topic);

  Result<void> seek(const TopicPartition& partition, Offset offset);
  // The offset from which poll() goes on. Unknown if it is yet to be found.
  Offset position(const TopicPartition& partition) const;

  // Waits for records, and returns none if the time runs out. It retries whatever may pass. What
  // remains is a corrupt batch, or a position that auto.offset.reset=none forbids it to mend.
  Result<std::vector<PolledRecords>> poll(Duration timeout);

 private:
  struct Asked {
    TopicPartition partition;
    std::uint64_t assignment = 0;
    std::uint64_t generation = 0;
    Route route;
  };

  std::vector<PolledRecords> take_fetched();
  std::optional<Error> take_error();
  void start_requests();
  Instant next_refresh() const;
  void refresh_metadata();
  void follow_metadata();
  void switch_topic(const TopicPartition& partition, Cursor& cursor, TopicId id);
  std::vector<Asked> hungry_partitions_of(NodeId broker);
  Cursor* cursor_of(const Asked& asked);
  Result<void> reset_positions(NodeId broker);
  Result<void> fetch_from(NodeId broker);
  Result<void> accept(const TopicPartition& partition, Cursor& cursor,
                      const wire::FetchResponse::Partition& answer) const;
  void visit(NodeId broker);

  const Env& env_;
  const ConsumerSettings settings_;
  Brokers brokers_;
  std::map<TopicPartition, Cursor> cursors_;
  // Of other topics by the same names. The one that seemed to replace them may have been older.
  std::map<std::pair<TopicPartition, TopicId>, Cursor> set_aside_;
  std::set<std::string> whole_topics_;
  std::uint64_t assignments_ = 0;
  std::size_t fetches_ = 0;

  std::map<NodeId, Instant> busy_;           // With the time at which its silence is suspicious.
  std::map<NodeId, std::int64_t> failures_;  // In a row.
  bool refreshing_ = false;
  std::int64_t refresh_failures_ = 0;
  Instant refresh_at_;
  Signal changed_;
  Scope tasks_{env_};
};

}  // namespace reprise::client
