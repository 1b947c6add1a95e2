#pragma once

#include <string>

#include "net/client/brokers.hpp"
#include "net/client/offsets.hpp"
#include "net/wire/describe_quorum.hpp"
#include "net/wire/elect_leaders.hpp"

namespace reprise::client {

struct NewTopic {
  std::string name;
  std::int32_t partitions = -1;  // -1 leaves either to the broker.
  std::int16_t replicas = -1;
  SettingValues config;
  // The replicas of each partition in turn, in place of the two counts.
  std::vector<std::vector<NodeId>> placement;
};

struct Reassignment {
  TopicPartition partition;
  std::vector<NodeId> replicas;  // Old and new together.
  std::vector<NodeId> adding;
  std::vector<NodeId> removing;
};

using QuorumMember = wire::DescribeQuorumResponse::Member;

struct QuorumStatus {
  NodeId leader;
  LeaderEpoch epoch;
  std::vector<QuorumMember> voters;
  std::vector<QuorumMember> observers;
};

// An operator's requests. It belongs to tasks. Each call is one attempt, on fresh metadata: after
// an error that is_retriable(), the request may have had its effect, or have it yet, and the next
// call goes to another broker.
class Admin {
 public:
  Admin(const Env& env, const ClientSettings& settings);

  Result<TopicId> create_topic(const NewTopic& topic);
  Result<void> delete_topic(const std::string& name, TopicId id);
  Result<TopicLayout> describe_topic(const std::string& name);
  // To `count` in all.
  Result<void> create_partitions(const std::string& topic, std::int32_t count);
  // The topic's other settings stay as they are.
  Result<void> set_topic_config(const std::string& topic, const SettingValues& config);
  // With no broker, for the whole cluster.
  Result<void> set_broker_config(NodeId broker, const SettingValues& config);

  // Returns when the move has begun.
  Result<void> reassign(const TopicPartition& partition, std::vector<NodeId> replicas);
  Result<void> cancel_reassignment(const TopicPartition& partition);
  Result<std::vector<Reassignment>> list_reassignments();
  // Succeeds too if no election is needed.
  Result<void> elect_leader(const TopicPartition& partition, wire::ElectionType election);

  Result<QuorumStatus> describe_quorum();
  Result<void> add_voter(NodeId node, const Uuid& directory, const Address& address,
                         const std::string& listener = "CONTROLLER");
  Result<void> remove_voter(NodeId node, const Uuid& directory);

  // Returns the partition's new start.
  Result<Offset> delete_records(const TopicPartition& partition, Offset below);
  Result<Offset> earliest_offset(const TopicPartition& partition);
  Result<Offset> latest_offset(const TopicPartition& partition);
  // The first record at or after `time`. Its offset is unknown if there is none. The time may
  // also be one of the questions in wire::ListOffsetsRequest.
  Result<ListedOffset> offset_for_time(const TopicPartition& partition, Timestamp time);

 private:
  template <class Request>
  Result<typename Request::Response> ask_controller(const Request& request);
  template <class Attempt>
  auto attempt(Attempt body) -> decltype(body());
  Result<void> alter_reassignment(const TopicPartition& partition,
                                  std::optional<std::vector<NodeId>> replicas);

  Brokers brokers_;
  std::int32_t timeout_ms_;
};

}  // namespace reprise::client
