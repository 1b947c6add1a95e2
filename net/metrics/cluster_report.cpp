#include <algorithm>

#include "core/quorum/quorum.hpp"
#include "net/metrics/reports.hpp"

namespace reprise::metrics {
namespace {

constexpr Metric live_brokers{"kafka_brokers", "gauge", "The brokers that are live."};
constexpr Metric broker_info{"kafka_broker_info", "gauge",
                             "A live broker, and where other nodes reach it."};
constexpr Metric topic_partitions{"kafka_topic_partitions", "gauge", "The topic's partitions."};
constexpr Metric partition_leader{"kafka_topic_partition_leader", "gauge",
                                  "The id of the partition's leader, or -1."};
constexpr Metric partition_replicas{"kafka_topic_partition_replicas", "gauge",
                                    "How many replicas the partition has."};
constexpr Metric partition_in_sync{"kafka_topic_partition_in_sync_replica", "gauge",
                                   "How many of them are in the ISR."};
constexpr Metric leader_is_preferred{"kafka_topic_partition_leader_is_preferred", "gauge",
                                     "1 if the first replica leads."};
constexpr Metric under_replicated{"kafka_topic_partition_under_replicated_partition", "gauge",
                                  "1 if a replica is not in the ISR."};
constexpr Metric partitions_offline{"reprise_partitions_offline", "gauge",
                                    "The partitions that have no leader."};
constexpr Metric partitions_under_min_isr{"reprise_partitions_under_min_isr", "gauge",
                                          "The partitions whose ISR is too small to commit."};
constexpr Metric partitions_moving{"reprise_partitions_reassigning", "gauge",
                                   "The partitions whose replicas are being moved."};
constexpr Metric quorum_voters{"reprise_quorum_voters", "gauge", "The seats in the quorum."};
constexpr Metric voter_lag{"reprise_quorum_voter_lag_records", "gauge",
                           "The committed metadata records that a voter lacks."};

struct PartitionCounts {
  std::int64_t offline = 0;
  std::int64_t under_min_isr = 0;
  std::int64_t moving = 0;
};

void report_brokers(Page& page, const Image& image) {
  std::int64_t live = 0;
  for (const auto& [id, broker] : image.brokers()) {
    if (!broker.is_live()) continue;
    ++live;
    const std::optional<Address> address = broker.peer_address();
    page.add(broker_info, 1,
             {{"id", std::to_string(id.value)}, {"address", address ? to_string(*address) : ""}});
  }
  page.add(live_brokers, live);
}

void report_partitions(Page& page, const TopicImage& topic, PartitionCounts& counts) {
  const Labels of_topic{{"topic", topic.name}};
  page.add(topic_partitions, std::ssize(topic.partitions), of_topic);
  for (std::size_t index = 0; index < topic.partitions.size(); ++index) {
    const PartitionState& state = topic.partitions[index];
    const Labels labels = of_topic.with({"partition", std::to_string(index)});
    page.add(partition_leader, state.leader.value, labels);
    page.add(partition_replicas, std::ssize(state.replicas), labels);
    page.add(partition_in_sync, std::ssize(state.isr), labels);
    page.add_flag(leader_is_preferred, state.leader == state.replicas.front(), labels);
    page.add_flag(under_replicated, state.isr.size() < state.replicas.size(), labels);

    if (!state.leader.known()) ++counts.offline;
    if (std::ssize(state.isr) < state.min_isr) ++counts.under_min_isr;
    if (!state.adding.empty() || !state.removing.empty()) ++counts.moving;
  }
}

void report_voters(Page& page, const Env& env, Quorum& quorum) {
  const Result<QuorumDescription> described =
      quorum.describe(env.clock.after(std::chrono::seconds{1}));
  if (!described) return;
  page.add(quorum_voters, std::ssize(described->voters));
  for (const CopyDescription& voter : described->voters) {
    const Offset end = std::clamp(voter.end, Offset{0}, std::max(described->committed, Offset{0}));
    page.add(voter_lag, described->committed - end,
             {{"voter", std::to_string(voter.who.node.value)}});
  }
}

}  // namespace

void report_cluster(Page& page, const Env& env, Broker& broker) {
  if (!broker.has_joined() || !broker.quorum().leads()) return;
  report_brokers(page, broker.image());
  report_voters(page, env, broker.quorum());

  PartitionCounts counts;
  for_each_topic(env, broker.image(),
                 [&](const TopicImage& topic) { report_partitions(page, topic, counts); });
  page.add(partitions_offline, counts.offline);
  page.add(partitions_under_min_isr, counts.under_min_isr);
  page.add(partitions_moving, counts.moving);
}

}  // namespace reprise::metrics
