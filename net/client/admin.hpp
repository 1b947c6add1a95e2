#pragma once

#include <string>

#include "net/client/brokers.hpp"
#include "net/client/group.hpp"
#include "net/client/offsets.hpp"
#include "net/wire/describe_producers.hpp"
#include "net/wire/describe_quorum.hpp"
#include "net/wire/describe_transactions.hpp"
#include "net/wire/elect_leaders.hpp"
#include "net/wire/find_coordinator.hpp"
#include "net/wire/list_groups.hpp"
#include "net/wire/list_transactions.hpp"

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

struct MemberDescription {
  std::string member_id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::vector<TopicPartition> assignment;
};

struct GroupDescription {
  GroupProtocol protocol = GroupProtocol::classic;
  std::string state;  // As Kafka spells it: "Stable", "Empty".
  std::string assignor;
  std::vector<MemberDescription> members;
};

using GroupListing = wire::ListGroupsResponse::Group;
using TransactionListing = wire::ListTransactionsResponse::Transaction;
using TransactionDescription = wire::DescribeTransactionsResponse::Transaction;
using ProducerDescription = wire::DescribeProducersResponse::Producer;

// An operator's requests. It belongs to tasks. Each call is one attempt, on fresh metadata: after
// an error that is_retriable(), the request may have had its effect, or have it yet, and the next
// call goes to another broker.
class Admin {
 public:
  Admin(const Env& env, const ClientSettings& settings);

  // Those that are live.
  Result<std::map<NodeId, Address>> list_brokers();
  // Not the brokers' own.
  Result<std::vector<std::string>> list_topics();
  Result<TopicId> create_topic(const NewTopic& topic);
  Result<void> delete_topic(const std::string& name, TopicId id);
  Result<TopicLayout> describe_topic(const std::string& name);
  // To `count` in all.
  Result<void> create_partitions(const std::string& topic, std::int32_t count);
  // Defaults included.
  Result<SettingValues> topic_config(const std::string& topic);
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
  Result<Offset> latest_offset(const TopicPartition& partition,
                               wire::Isolation isolation = wire::Isolation::read_uncommitted);
  // The first record at or after `time`. Its offset is unknown if there is none. The time may
  // also be one of the questions in wire::ListOffsetsRequest.
  Result<ListedOffset> offset_for_time(
      const TopicPartition& partition, Timestamp time,
      wire::Isolation isolation = wire::Isolation::read_uncommitted);

  // Of all brokers, sorted by id. It fails if any of them does.
  Result<std::vector<GroupListing>> list_groups();
  Result<GroupDescription> describe_group(const std::string& group);
  Result<void> delete_group(const std::string& group);
  // Those that are no members are passed over.
  Result<void> remove_members(const std::string& group, const std::set<std::string>& member_ids);
  // If they must be stable, it fails with unstable_offset_commit while a transaction holds any.
  Result<GroupOffsets> group_offsets(const std::string& group, bool stable = false);
  Result<void> delete_offsets(const std::string& group,
                              const std::vector<TopicPartition>& partitions);

  // Of all brokers, sorted by id. It fails if any of them does.
  Result<std::vector<TransactionListing>> list_transactions();
  Result<TransactionDescription> describe_transaction(const std::string& transactional_id);
  Result<std::vector<ProducerDescription>> describe_producers(const TopicPartition& partition);

 private:
  using KeyType = wire::FindCoordinatorRequest::KeyType;

  template <class Request>
  Result<typename Request::Response> ask_coordinator(KeyType type, const std::string& key,
                                                     const Request& request,
                                                     Version newest = any_version);
  template <class Request>
  Result<typename Request::Response> ask_controller(const Request& request);
  template <class Request>
  Result<std::vector<typename Request::Response>> ask_every_broker(const Request& request);

  // The broker that we rely on may be the cause of a failure: cut off, or behind.
  template <class Attempt>
  auto attempt(Attempt body) -> decltype(body()) {
    auto outcome = body();
    if (is_retriable(outcome.code())) brokers_.turn_to_another();
    return outcome;
  }

  Result<void> alter_reassignment(const TopicPartition& partition,
                                  std::optional<std::vector<NodeId>> replicas);

  const Env& env_;
  Brokers brokers_;
  std::int32_t timeout_ms_;
};

}  // namespace reprise::client
