// What a node tells Prometheus. Each fact comes from the one node that knows it best, so a sum over
// all nodes counts nothing twice. Names that begin with kafka_ are kafka-exporter's.
//
// All of these may wait, and the broker must outlast them.
#pragma once

#include <functional>

#include "core/broker/broker.hpp"
#include "net/metrics/page.hpp"

namespace reprise::metrics {

// This much is known even while a node has no broker.
void report_process(Page& page, bool is_ready, std::size_t connections, std::size_t request_bytes);
// Its own requests, disk and replicas, and the offsets of the partitions that it leads.
void report_node(Page& page, const Env& env, const Broker& broker);
// Brokers, partitions and voters, if this node leads the quorum.
void report_cluster(Page& page, const Env& env, Broker& broker);
// The groups that it coordinates. For their lag it asks the leaders.
void report_groups(Page& page, const Env& env, Broker& broker);

// Lets other tasks run between topics, so that a large cluster's report delays no request. A topic
// that comes or goes meanwhile may be missed. The visitor must not wait.
void for_each_topic(const Env& env, const Image& image,
                    const std::function<void(const TopicImage&)>& visit);

}  // namespace reprise::metrics
