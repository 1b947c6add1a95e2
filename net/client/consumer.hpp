#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/env/env.hpp"
#include "net/client/client_settings.hpp"
#include "net/client/group.hpp"
#include "net/client/polled_records.hpp"

namespace reprise::client {

// Reads partitions, each from a position of its own: those that it is told to, or those that its
// group gives it. It belongs to one task, and heartbeats go out from others.
//
// With a group.id a partition starts at the group's offset, and otherwise by auto.offset.reset. If
// a topic is deleted and created again, its positions start over. If a new leader lacks records
// that were read, the consumer goes back to where the two logs part.
//
// Destroying it is a crash, as far as the group can tell: close() first.
class Consumer {
 public:
  Consumer(const Env& env, ConsumerSettings settings);
  ~Consumer();

  // Both end a subscription. Partitions that were assigned before keep their positions.
  void assign(const std::vector<TopicPartition>& partitions);
  // Every partition of the topic as well, now and as they are added.
  void assign_all(const std::string& topic);

  // Both need a group.id, and replace what was subscribed to or assigned.
  Result<void> subscribe(const std::vector<std::string>& topics, RebalanceListener listener = {});
  // The pattern is in RE2's syntax, and must match a topic's whole name.
  Result<void> subscribe_to_pattern(const std::string& pattern, RebalanceListener listener = {});
  // Commits if that is automatic, gives up the partitions, and leaves the group. A static member
  // keeps its place there until its session times out.
  void unsubscribe();
  // The same, and it ends its fetch sessions.
  void close();

  // Waits for records, and returns none if the time runs out. It retries whatever may pass. What
  // remains is a corrupt batch, a position that auto.offset.reset=none forbids it to mend, or a
  // refusal by the group or of its login. After fenced_instance_id it is of no more use; after any
  // other, poll on.
  Result<std::vector<PolledRecords>> poll(Duration timeout);

  std::vector<TopicPartition> assignment() const;
  Result<void> seek(const TopicPartition& partition, Offset offset);
  // By time, or to one of the ends in wire::ListOffsetsRequest. With no record so late, to the end.
  Result<void> seek(const TopicPartition& partition, Timestamp time);
  // poll() gives nothing of a paused partition. The pause ends with its assignment.
  Result<void> set_paused(const TopicPartition& partition, bool is_paused);
  std::vector<TopicPartition> paused() const;
  // Every partition goes back to the group's offset, as it must after an aborted transaction.
  void rewind();
  // The offset from which poll() goes on. Unknown if it is yet to be found.
  Offset position(const TopicPartition& partition) const;
  // All that are known.
  GroupOffsets positions() const;

  // These retry for up to default.api.timeout.ms.
  CommitOutcome commit() { return commit(positions()); }
  CommitOutcome commit(const GroupOffsets& offsets);
  // Waits for transactions that hold any of them. Partitions with no offset are left out.
  Result<GroupOffsets> committed(const std::vector<TopicPartition>& partitions);

  // For Producer::send_offsets(). A member that was thrown out keeps its old identity, which the
  // coordinator refuses, at least until it has been told what it lost.
  GroupMember member() const;
  void observe(OffsetObserver observer);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::client
