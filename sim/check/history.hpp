// What a run's clients did and saw, and what its nodes did to their logs. The run only writes it
// down; the checkers judge it afterwards, and know nothing else.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/ids.hpp"
#include "core/env/fact.hpp"

namespace reprise::sim {

// Since the run began.
using Time = std::chrono::nanoseconds;

// A record's place in History::sends. The record carries it.
using RecordId = Id<struct RecordIdTag, std::int64_t>;
// A transaction's place in History::transactions.
using TransactionId = Id<struct TransactionIdTag, std::int64_t>;
// One of the few keys that a producer writes again and again.
using KeyId = Id<struct KeyIdTag, std::int64_t>;

// A sentence of the run's story.
struct Event {
  enum class Role { routine, fault, remedy, election, shrinkage, loss };

  Time at{};
  std::string text;
  std::string log;  // "orders-0", if it concerns only that.
  Role role = Role::routine;

  auto operator<=>(const Event&) const = default;
};

enum class Outcome {
  pending,
  acknowledged,
  refused,  // Certainly not written.
  unknown,  // Failed, but may have been written.
};

struct Send {
  std::string topic;
  int producer = 0;
  int session = 0;  // A producer that starts again promises no order with its former self.
  Time at{};
  std::size_t bytes = 0;     // Of key, value and headers,
  std::uint32_t digest = 0;  // and their checksum.
  Outcome outcome = Outcome::pending;
  Time answered_at{};
  std::int32_t partition = -1;   // Known once it is answered.
  bool is_unacceptable = false;  // Refused for its size or its timestamp, as by any cluster.
  KeyId key;                     // Unknown if no other record has its key.
  bool is_tombstone = false;
  TransactionId transaction;
  RecordId source;  // What a pipeline made it from.
};

struct Transaction {
  int producer = 0;
  Time began{};
  std::optional<Time> commit_asked_at;
  std::optional<Time> committed_at;  // When the producer was told so.
};

struct Acknowledgement {
  RecordId record;
  Offset offset;  // Unknown with acks=0.
  Timestamp timestamp;
  Time at{};
  bool committed = true;  // With acks=all, so the high watermark had passed it.
};

// A record as it was read.
struct Entry {
  RecordId record;
  Offset offset;
  Timestamp timestamp;
  std::uint32_t digest = 0;
};

struct Poll {
  Time at{};
  std::vector<Entry> entries;
  LeaderEpoch epoch;  // Of the leader that served them.
};

// One consumer's uninterrupted pass over one log.
struct Reading {
  std::string reader;
  Time began{};
  Offset from;  // Unknown if the consumer left it to auto.offset.reset.
  std::vector<Poll> polls;
  bool is_read_committed = false;
  // A member of a group makes one pass for as long as it is assigned the partition.
  std::string group;
};

// A member's request to move its group's offset.
struct Commit {
  int member = 0;  // Each client that joins is another.
  std::string reader;
  Offset offset;
  Time asked_at{};
  Outcome outcome = Outcome::unknown;
  Time answered_at{};
  bool may_be_late = true;    // A copy may land after the answer.
  TransactionId transaction;  // If it is part of one, that decides the outcome and the times.
};

// The answer to a query for a group's stable offset.
struct CommittedOffset {
  Time asked_at{};
  Time at{};
  Offset offset;  // Unknown if there was said to be none.
};

// A member has done its work on what a poll gave it.
struct Work {
  std::string reader;
  Time at{};
  std::vector<Entry> entries;
};

// What one group did with one log.
struct GroupProgress {
  std::vector<Commit> commits;  // In the order in which they were asked for.
  std::vector<CommittedOffset> answers;
  std::vector<Work> work;
};

// The answers to a query for the earliest and the latest offset.
struct Bounds {
  Time asked_at{};
  Time at{};
  Offset start;
  Offset end;
  LeaderEpoch start_epoch;  // Of the leaders that answered.
  LeaderEpoch end_epoch;
  bool is_read_committed = false;  // Then `end` is the last stable offset.
};

// A query for the first record at or after a time.
struct Lookup {
  Time asked_at{};
  Time at{};
  Timestamp target;
  Offset offset;  // Unknown if there was said to be none.
  Timestamp timestamp;
  LeaderEpoch epoch;  // Of the leader that answered.
};

// All that a log held once the run had healed.
struct ReadBack {
  Time at{};
  Offset start;
  std::vector<Entry> entries;
  std::string from;  // "broker 2", if it matters who led.
};

struct LogHistory {
  std::vector<Acknowledgement> acknowledgements;
  std::vector<Reading> readings;
  std::vector<Bounds> bounds;
  std::vector<Lookup> lookups;
  std::optional<ReadBack> read_back;
  // With transactions or compaction: read_committed, from each replica in turn.
  std::vector<ReadBack> committed_reads;
  std::map<std::string, GroupProgress> groups;
};

// A topic that is deleted and created again is another topic.
struct TopicKey {
  std::string name;
  TopicId id;

  auto operator<=>(const TopicKey&) const = default;
};

struct TopicHistory {
  std::map<std::int32_t, LogHistory> logs;
  std::int32_t partitions_acknowledged = 0;
  std::optional<std::int32_t> partitions_at_end;  // 0 if it was gone; empty if nobody could say.
  bool deletion_asked = false;
  std::optional<Time> deleted_at;
};

// One DeleteRecords request.
struct Trim {
  TopicKey topic;
  std::int32_t partition = 0;
  Offset below;
  Time asked_at{};
  std::optional<Time> acknowledged_at;
};

// The least that a topic was ever told to keep.
struct Retention {
  std::optional<std::chrono::milliseconds> time;
  std::optional<std::int64_t> bytes;
  // If it was ever told to compact, for how long it keeps tombstones.
  std::optional<std::chrono::milliseconds> tombstone_time;
};

// A consumer that is to receive every record of a topic, alone or with the rest of its group.
struct Subscription {
  std::string reader;
  std::string topic;
  std::string group;
  bool is_read_committed = false;
  bool claims_exactly_once = false;
  std::string output;  // The topic to which a pipeline writes one record for each.
  // It may not pass over even what retention or a trim has deleted.
  bool claims_no_gaps = false;

  bool covers(const Reading& reading) const {
    return group.empty() ? reading.reader == reader : reading.group == group;
  }
  // "consumer 0", "group billing"
  std::string party() const { return group.empty() ? reader : "group " + group; }
};

// A stretch in which no fault was in force.
struct Calm {
  Time from{};
  Time until{};
};

// A stretch in which a producer could reach enough of a healthy cluster to write all its topic.
struct Obligation {
  int producer = 0;
  Time from{};
  Time until{};
  Time bound{};  // How long failing over may take, by the timeouts of both.
};

// The same for a group: one member at least could reach its coordinator and all of its topic, and
// the others could too, or were gone.
struct GroupObligation {
  std::string group;
  Time from{};
  Time until{};
  Time bound{};
};

// From then on, no two wall clocks of the run had ever been further apart than this.
struct ClockSpread {
  Time from{};
  Time spread{};
};

struct Testimony {
  Time at{};
  NodeId node;
  Fact fact;
};

// A fault that takes from a disk what it had synced.
struct DiskHarm {
  Time at{};
  NodeId node;
  bool wiped = false;  // Else it was garbled, or refused reads.
};

// The replicas of each partition that were in sync at the end.
struct RollCall {
  Time at{};
  std::map<PartitionId, std::vector<NodeId>> in_sync;
};

// A fault that fired.
struct Strike {
  std::size_t place = 0;  // Among the plan's.
  std::string kind;
  std::vector<std::string> victims;
  Time from{};
  Time until{};
};

// What the controller has decided for a partition.
struct Appointment {
  Time at{};
  PartitionId partition;
  NodeId leader;
  LeaderEpoch epoch;
  std::vector<NodeId> replicas;
  std::vector<NodeId> isr;
};

// A record of any writer, as a read_committed reader finds it at the end.
struct StoredRecord {
  std::int32_t partition = 0;
  Offset offset;
  Time at{};  // When the high watermark passed it.
  Timestamp timestamp;
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::vector<std::pair<std::string, std::optional<std::string>>> headers;
};

struct History {
  std::vector<Send> sends;
  std::vector<Transaction> transactions;
  std::map<int, std::string> pipeline_names;  // By the numbers under which they send.
  std::map<TopicKey, TopicHistory> topics;
  std::vector<Trim> trims;
  std::map<std::string, Retention> retention;
  std::vector<Subscription> subscriptions;
  int members = 0;  // How many consumers have been started.
  std::vector<ClockSpread> clock_spreads;

  // Of a run with an app: the topics by which it is judged, each partition after the other.
  std::map<std::string, std::vector<StoredRecord>> contents;
  std::set<std::string> thinned;  // Those of them from which records may have been deleted.

  // From inside the nodes, in the order of time.
  std::vector<Testimony> testimonies;
  std::vector<DiskHarm> disk_harms;
  std::optional<RollCall> roll_call;
  PartitionId metadata_log;
  std::map<NodeId, std::string> node_names;
  std::map<TopicId, std::string> topic_names;

  // How much calm a healthy cluster may need to answer a send.
  Time patience = std::chrono::minutes{1};
  std::vector<Calm> calms;
  std::vector<Obligation> obligations;
  std::vector<GroupObligation> group_obligations;
  std::vector<Event> waits_given_up;
  std::vector<Event> unreadable_batches;
  std::vector<Event> failed_assertions;
  std::vector<Event> node_failures;
  std::vector<Event> breaches;  // What the intruder was let do.

  // Faults and what came of them, for the story. No checker reads these.
  std::vector<Event> events;
  std::vector<Strike> strikes;
  std::vector<Appointment> appointments;

  LogHistory& log(const TopicKey& topic, std::int32_t partition) {
    return topics[topic].logs[partition];
  }

  // "orders-0"
  std::string name_of(const PartitionId& partition) const {
    if (partition == metadata_log) return "the metadata log";
    const auto known = topic_names.find(partition.topic);
    const bool has_name = known != topic_names.end();
    return to_string(
        TopicPartition{has_name ? known->second : to_string(partition.topic), partition.index});
  }

  // "producer 0", "pipeline 1"
  std::string name_of_producer(int producer) const {
    const auto pipeline = pipeline_names.find(producer);
    if (pipeline != pipeline_names.end()) return pipeline->second;
    return "producer " + std::to_string(producer);
  }

  const Transaction& transaction(TransactionId id) const {
    return transactions.at(static_cast<std::size_t>(id.value));
  }

  // The highest offset that a group was ever known to have there.
  Offset furthest_offset(const GroupProgress& progress) const {
    Offset furthest{0};
    for (const Commit& commit : progress.commits) {
      const bool is_stored = commit.transaction.known()
                                 ? transaction(commit.transaction).committed_at.has_value()
                                 : commit.outcome == Outcome::acknowledged;
      if (is_stored) furthest = std::max(furthest, commit.offset);
    }
    for (const CommittedOffset& answer : progress.answers) {
      furthest = std::max(furthest, answer.offset);
    }
    return furthest;
  }

  // Null for an id that no producer gave out.
  const Send* find(RecordId record) const {
    const auto index = static_cast<std::size_t>(record.value);
    return record.known() && index < sends.size() ? &sends[index] : nullptr;
  }
};

}  // namespace reprise::sim
