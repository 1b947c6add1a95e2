#include "core/broker/meters.hpp"
#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"
#include "core/replica/headroom.hpp"
#include "core/replica/replication.hpp"
#include "net/metrics/reports.hpp"

namespace reprise::metrics {
namespace {

constexpr Metric ready{"reprise_ready", "gauge", "1 if /health/ready says so."};
constexpr Metric open_connections{"reprise_connections", "gauge",
                                  "Open connections from clients and other nodes."};
constexpr Metric request_memory{"reprise_request_memory_bytes", "gauge",
                                "How much of queued.max.request.bytes is in use."};
constexpr Metric node_info{"reprise_node_info", "gauge", "Which node this is."};

constexpr Metric request_duration{
    "reprise_request_duration_seconds", "histogram",
    "From a request's arrival until its answer is complete, long polls included."};
constexpr Metric refused_batches{"reprise_refused_batches_total", "counter",
                                 "Producers' batches that were answered with an error."};
constexpr Metric produced_records{"reprise_produced_records_total", "counter",
                                  "Records taken from producers."};
constexpr Metric produced_bytes{"reprise_produced_bytes_total", "counter",
                                "Bytes of batches taken from producers."};
constexpr Metric fetched_bytes{"reprise_fetched_bytes_total", "counter",
                               "Bytes of batches sent to consumers."};
constexpr Metric replicated_bytes{"reprise_replicated_bytes_total", "counter",
                                  "Bytes of batches copied from leaders."};

constexpr Metric disk_size{"reprise_disk_size_bytes", "gauge",
                           "The size of the data folder's file system."};
constexpr Metric disk_free{"reprise_disk_free_bytes", "gauge", "What is free of it."};
constexpr Metric disk_reserve{"reprise_disk_reserve_bytes", "gauge",
                              "With less than this free, producers are refused."};
constexpr Metric disk_nearly_full{"reprise_disk_nearly_full", "gauge",
                                  "1 while producers are refused for lack of room."};
constexpr Metric disk_sync_duration{"reprise_disk_sync_duration_seconds", "histogram",
                                    "How long it takes to make a round of writes durable."};

constexpr Metric topic_size{"reprise_topic_size_bytes", "gauge",
                            "The segments of this node's replicas."};
constexpr Metric replicas_held{"reprise_replicas", "gauge", "The replicas on this node."};
constexpr Metric replicas_leading{"reprise_replicas_leading", "gauge", "Those that lead."};
constexpr Metric replicas_behind{"reprise_replicas_out_of_sync", "gauge",
                                 "Those that are not in their partition's ISR."};
constexpr Metric current_offset{"kafka_topic_partition_current_offset", "gauge",
                                "The partition's high watermark."};
constexpr Metric oldest_offset{"kafka_topic_partition_oldest_offset", "gauge",
                               "Where the partition starts."};

constexpr Metric quorum_leader{"reprise_quorum_leader", "gauge",
                               "1 if this node leads the quorum, and so is the controller."};
constexpr Metric quorum_voting{"reprise_quorum_voting", "gauge",
                               "1 if this node is a voter, and fit to vote."};
constexpr Metric quorum_epoch{"reprise_quorum_epoch", "gauge",
                              "Rises with every election of a controller."};
constexpr Metric metadata_offset{"reprise_metadata_offset", "gauge",
                                 "How far this node has read the metadata log."};

struct ReplicaCounts {
  std::int64_t held = 0;
  std::int64_t leading = 0;
  std::int64_t behind = 0;
};

void report_requests(Page& page, const Meters& meters) {
  for (const auto& [api, times] : meters.request_times) {
    page.add(request_duration, times, {{"api", api}});
  }
  // Prometheus sees no rise in a counter that appears with its first count.
  std::map<ErrorCode, std::int64_t> refused = meters.refused_batches;
  refused.try_emplace(ErrorCode::kafka_storage_error);
  refused.try_emplace(ErrorCode::not_enough_replicas);
  for (const auto& [error, count] : refused) {
    page.add(refused_batches, count, {{"error", name_of(error)}});
  }
}

void report_disk(Page& page, const Broker& broker) {
  const Headroom& headroom = broker.headroom();
  page.add(disk_size, headroom.space().total);
  page.add(disk_free, headroom.space().free);
  page.add(disk_reserve, headroom.reserve());
  page.add_flag(disk_nearly_full, !headroom.admits_producers());
  page.add(disk_sync_duration, broker.folder().commit_times());
}

void report_seat(Page& page, const Broker& broker) {
  const Quorum& quorum = broker.quorum();
  page.add_flag(quorum_leader, quorum.leads());
  page.add_flag(quorum_voting, quorum.votes());
  page.add(quorum_epoch, quorum.epoch().value);
  page.add(metadata_offset, broker.image_end().value);
}

void report_traffic(Page& page, const Meters& meters, const TopicId& topic, const Labels& labels) {
  const auto found = meters.topics.find(topic);
  const Meters::Traffic traffic = found != meters.topics.end() ? found->second : Meters::Traffic{};
  page.add(produced_records, traffic.records_in, labels);
  page.add(produced_bytes, traffic.bytes_in, labels);
  page.add(fetched_bytes, traffic.bytes_out, labels);
}

void report_replicas(Page& page, const Broker& broker, const TopicImage& topic,
                     ReplicaCounts& counts) {
  const Labels of_topic{{"topic", topic.name}};
  const std::int64_t held_before = counts.held;
  std::int64_t bytes = 0;
  for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
    const std::shared_ptr<Replica> replica = broker.replica({topic.id, index});
    if (!replica) continue;
    ++counts.held;
    if (replica->leads()) ++counts.leading;
    if (!is_among(broker.settings().node_id, replica->state().isr)) ++counts.behind;
    for (const auto& segment : replica->log()->segments()) bytes += segment->summary().size;

    if (!replica->leads() || !replica->check_watermark_is_current()) continue;
    const Labels labels = of_topic.with({"partition", std::to_string(index)});
    page.add(current_offset, replica->high_watermark().value, labels);
    page.add(oldest_offset, replica->start_offset().value, labels);
  }
  if (counts.held == held_before) return;
  page.add(topic_size, bytes, of_topic);
  report_traffic(page, broker.meters(), topic.id, of_topic);
}

}  // namespace

void report_process(Page& page, bool is_ready, std::size_t connections, std::size_t request_bytes) {
  page.add_flag(ready, is_ready);
  page.add(open_connections, static_cast<std::int64_t>(connections));
  page.add(request_memory, static_cast<std::int64_t>(request_bytes));
}

void report_node(Page& page, const Env& env, const Broker& broker) {
  page.add(node_info, 1,
           {{"node_id", std::to_string(broker.settings().node_id.value)},
            {"cluster_id", to_string(broker.cluster_id())}});
  report_disk(page, broker);
  report_seat(page, broker);
  if (broker.replication() == nullptr) return;

  report_requests(page, broker.meters());
  page.add(replicated_bytes, broker.replication()->copied_bytes());
  ReplicaCounts counts;
  for_each_topic(env, broker.image(),
                 [&](const TopicImage& topic) { report_replicas(page, broker, topic, counts); });
  page.add(replicas_held, counts.held);
  page.add(replicas_leading, counts.leading);
  page.add(replicas_behind, counts.behind);
}

void for_each_topic(const Env& env, const Image& image,
                    const std::function<void(const TopicImage&)>& visit) {
  constexpr std::size_t partitions_per_turn = 500;
  std::size_t partitions = 0;
  for (auto next = image.topics().begin(); next != image.topics().end();) {
    const std::string name = next->first;
    partitions += next->second.partitions.size();
    visit(next->second);
    if (partitions >= partitions_per_turn) {
      partitions = 0;
      yield(env);
    }
    next = image.topics().upper_bound(name);
  }
}

}  // namespace reprise::metrics
