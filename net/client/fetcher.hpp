#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/env/scope.hpp"
#include "net/client/brokers.hpp"
#include "net/client/cursor.hpp"
#include "net/client/fetch_session.hpp"
#include "net/client/polled_records.hpp"

namespace reprise::client {

// Keeps a consumer's cursors supplied with records. Requests go out only while it is polled, and
// are answered in tasks of their own.
class Fetcher {
 public:
  // A partition whose cursor waits to hear the group's offset.
  struct Unplaced {
    TopicPartition partition;
    TopicId topic_id;
    std::uint64_t assignment = 0;
    std::uint64_t generation = 0;
  };

  Fetcher(const Env& env, const ConsumerSettings& settings, Brokers& brokers, Signal& changed);

  void assign(const std::vector<TopicPartition>& partitions);
  void assign_all(const std::string& topic);
  std::vector<TopicPartition> assignment() const;

  Result<void> seek(const TopicPartition& partition, Offset offset);
  void rewind();
  Result<void> set_paused(const TopicPartition& partition, bool is_paused);
  std::vector<TopicPartition> paused() const { return {paused_.begin(), paused_.end()}; }
  Offset position(const TopicPartition& partition) const;
  GroupOffsets positions() const;

  std::vector<Unplaced> unplaced() const;
  // Returns false if the cursor has been moved or given up meanwhile.
  bool place(const Unplaced& asked, const CommittedOffset& committed);

  void doubt_metadata() { refresh_at_ = env_.clock.now(); }

  std::vector<PolledRecords> take_fetched();
  std::optional<Error> take_error();
  // Returns when to call again, unless `changed` is notified first.
  Instant start_requests();
  // It is of no more use afterwards.
  void close();

 private:
  struct Asked {
    TopicPartition partition;
    std::uint64_t assignment = 0;
    std::uint64_t generation = 0;
    Route route;
  };

  // A broker may tie a fetch session to its connection, so fetches keep to one.
  struct Line {
    std::unique_ptr<Session> connection;
    FetchSession session;
  };

  bool is_placed(const Cursor& cursor) const { return cursor.is_placed || !settings_.group_id; }
  std::optional<Route> route_for(const TopicPartition& partition, const Cursor& cursor) const;
  Instant next_refresh() const;
  void refresh_metadata();
  void follow_metadata();
  void switch_topic(const TopicPartition& partition, Cursor& cursor, TopicId id);
  std::vector<Asked> hungry_partitions_of(NodeId broker);
  Cursor* cursor_of(const Asked& asked);
  Result<void> reset_positions(NodeId broker);
  Result<void> fetch_from(NodeId broker);
  Result<wire::FetchResponse> send_fetch(NodeId broker, const std::vector<Asked>& all_asked);
  Result<void> accept(const TopicPartition& partition, Cursor& cursor,
                      const wire::FetchResponse::Partition& answer) const;
  void visit(NodeId broker);

  const Env& env_;
  const ConsumerSettings& settings_;
  Brokers& brokers_;
  Signal& changed_;
  std::map<TopicPartition, Cursor> cursors_;
  // Of other topics by the same names. The one that seemed to replace them may have been older.
  std::map<std::pair<TopicPartition, TopicId>, Cursor> set_aside_;
  std::set<std::string> whole_topics_;
  std::set<TopicPartition> paused_;
  std::uint64_t assignments_ = 0;
  std::size_t fetches_ = 0;
  std::map<NodeId, Line> lines_;

  std::map<NodeId, Instant> busy_;           // With the time at which its silence is suspicious.
  std::map<NodeId, std::int64_t> failures_;  // In a row.
  bool refreshing_ = false;
  std::int64_t refresh_failures_ = 0;
  Instant refresh_at_;
  Scope tasks_{env_};
};

}  // namespace reprise::client
