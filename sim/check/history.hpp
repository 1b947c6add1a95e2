// What a run's clients did and saw, and what its nodes did to their logs. The run only writes it
// down; the checkers judge it afterwards, and know nothing else.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.hpp"
#include "core/env/fact.hpp"

namespace reprise::sim {

// Since the run began.
using Time = std::chrono::nanoseconds;

// A record's place in History::sends. The record carries it as its key.
using RecordId = Id<struct RecordIdTag, std::int64_t>;

// A sentence of the run's story.
struct Event {
  Time at{};
  std::string text;
  std::string log;  // "orders-0", if it concerns only that.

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
};

// The answers to a query for the earliest and the latest offset.
struct Bounds {
  Time asked_at{};
  Time at{};
  Offset start;
  Offset end;
  LeaderEpoch start_epoch;  // Of the leaders that answered.
  LeaderEpoch end_epoch;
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
};

struct LogHistory {
  std::vector<Acknowledgement> acknowledgements;
  std::vector<Reading> readings;
  std::vector<Bounds> bounds;
  std::vector<Lookup> lookups;
  std::optional<ReadBack> read_back;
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
};

// A consumer that is to receive every record of a topic.
struct Subscription {
  std::string reader;
  std::string topic;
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

struct History {
  std::vector<Send> sends;
  std::map<TopicKey, TopicHistory> topics;
  std::vector<Trim> trims;
  std::map<std::string, Retention> retention;
  std::vector<Subscription> subscriptions;
  std::vector<ClockSpread> clock_spreads;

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
  std::vector<Event> waits_given_up;
  std::vector<Event> unreadable_batches;
  std::vector<Event> failed_assertions;
  std::vector<Event> node_failures;

  // Faults and what came of them, for the story. No checker reads these.
  std::vector<Event> events;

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

  // Null for an id that no producer gave out.
  const Send* find(RecordId record) const {
    const auto index = static_cast<std::size_t>(record.value);
    return record.known() && index < sends.size() ? &sends[index] : nullptr;
  }
};

}  // namespace reprise::sim
