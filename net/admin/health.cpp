#include "net/admin/health.hpp"

#include <algorithm>
#include <map>

#include "net/admin/moves.hpp"
#include "net/wire/describe_cluster.hpp"

namespace reprise::admin {
namespace {

Result<wire::DescribeClusterResponse> registered_brokers(Cluster& cluster) {
  return cluster.ask_any(wire::DescribeClusterRequest{.include_fenced_brokers = true});
}

std::vector<BrokerView> broker_views(const wire::DescribeClusterResponse& registered,
                                     std::span<const TopicView> topics) {
  std::map<NodeId, BrokerView> by_id;
  for (const auto& one : registered.brokers) {
    const Address address{one.host, static_cast<std::uint16_t>(one.port)};
    by_id[one.id] = {one.id, address, one.rack, !one.is_fenced};
  }
  for (const TopicView& topic : topics) {
    for (const PartitionView& partition : topic.partitions) {
      for (const NodeId replica : partition.replicas) {
        BrokerView& broker = by_id.try_emplace(replica, BrokerView{replica}).first->second;
        ++broker.replicas;
        if (replica == partition.leader) ++broker.leaders;
      }
    }
  }
  std::vector<BrokerView> brokers;
  brokers.reserve(by_id.size());
  for (auto& [id, broker] : by_id) brokers.push_back(std::move(broker));
  return brokers;
}

void count_partitions(Health& health, std::span<const TopicView> topics, const Moves& moves) {
  for (const TopicView& topic : topics) {
    for (const PartitionView& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.index};
      const auto move = moves.find(name);
      const auto is_missed = [&](NodeId replica) {
        const bool is_new = move != moves.end() && is_among(replica, move->second.adding);
        return !is_new && !is_among(replica, partition.isr);
      };
      ++health.partitions;
      if (partition.is_offline()) {
        health.offline.push_back(name);
      } else if (std::ranges::any_of(partition.replicas, is_missed)) {
        health.under_replicated.push_back(name);
      }
    }
  }
}

// "12 partitions are offline: orders-0, orders-1, orders-2, ..."
std::string sentence_about(const std::vector<TopicPartition>& partitions, std::string_view state) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(partitions.size(), most_named); ++i) {
    names.push_back(to_string(partitions[i]));
  }
  if (partitions.size() > most_named) names.emplace_back("...");
  return fmt::format("{} {} {}: {}", partitions.size(),
                     partitions.size() == 1 ? "partition is" : "partitions are", state,
                     fmt::join(names, ", "));
}

}  // namespace

std::vector<std::string> Health::problems() const {
  std::vector<std::string> found;
  if (!offline.empty()) found.push_back(sentence_about(offline, "offline"));
  // A quorum that we may not see is no fault of the cluster's.
  if (quorum_error && may_pass(quorum_error->code)) {
    found.push_back("the quorum is not working: " + quorum_error->message);
  }
  for (const BrokerView& broker : brokers) {
    if (!broker.is_live) found.push_back(fmt::format("broker {} is down", broker.id));
  }
  if (quorum) {
    for (const QuorumNode& voter : quorum->voters) {
      if (!voter.is_in_touch) found.push_back(fmt::format("voter {} is out of touch", voter.id));
    }
  }
  if (!under_replicated.empty()) {
    found.push_back(sentence_about(under_replicated, "under-replicated"));
  }
  return found;
}

Result<Health> check_health(Cluster& cluster) {
  const wire::DescribeClusterResponse registered = TRY(registered_brokers(cluster));
  Health health{.cluster_id = registered.cluster_id};
  Moves moves;
  if (Result<QuorumView> quorum = describe_quorum(cluster)) {
    health.quorum = std::move(*quorum);
    moves = TRY(list_moves(cluster));
  } else {
    health.quorum_error = quorum.error();
  }
  const std::vector<TopicView> topics = TRY(list_topics(cluster));
  health.brokers = broker_views(registered, topics);
  health.topics = std::ssize(topics);
  health.moving = std::ssize(moves);
  count_partitions(health, topics, moves);
  return health;
}

Result<std::vector<BrokerView>> describe_brokers(Cluster& cluster,
                                                 std::span<const TopicView> topics) {
  return broker_views(TRY(registered_brokers(cluster)), topics);
}

}  // namespace reprise::admin
