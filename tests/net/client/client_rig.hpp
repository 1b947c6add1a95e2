#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/producer.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::client {

// A consumer in the group "readers", on a machine of its own, and what has happened to it.
struct TestMember {
  std::string host;
  std::set<TopicPartition> held;
  std::vector<std::string> values;
  std::size_t revoked = 0;  // Partitions.
  std::size_t lost = 0;
  std::optional<Error> error;  // The last.
  // Done once, between two polls.
  std::function<void(const Env&, Consumer&)> errand;
};

// Three brokers, with the topic "orders" in four partitions.
class ClientRig : public testing::Test {
 protected:
  static constexpr std::chrono::seconds session_timeout{6};

  ClientRig();
  ~ClientRig() override { cluster.world().stop(); }

  ProducerSettings producer_settings(SettingValues config) const;
  ConsumerSettings consumer_settings(SettingValues config) const;
  Admin admin(const Env& env) const;

  // It subscribes to "orders" or the pattern, and commits automatically unless it is told not to.
  TestMember& start_member(const SettingValues& config, const std::string& pattern = "");
  void have(TestMember& member, std::function<void(const Env&, Consumer&)> errand);
  sim::Machine& machine_of(const TestMember& member) {
    return cluster.world().machine(member.host);
  }
  bool eventually(const std::function<bool()>& holds);

  // To each partition, with the partition's number after it.
  void produce_to_all(const std::string& value);
  // All that a consumer with this isolation.level can see now, sorted.
  std::vector<std::string> visible(const Env& env, const std::string& topic,
                                   const std::string& isolation = "read_committed") const;
  // The sum over all partitions, once they are stable.
  std::int64_t committed_total();
  NodeId group_coordinator() { return *cluster.current_leader({"__consumer_offsets", 0}); }
  NodeId transaction_coordinator() { return *cluster.current_leader({"__transaction_state", 0}); }

  std::deque<TestMember> members;
  sim::Cluster cluster;
};

}  // namespace reprise::client
