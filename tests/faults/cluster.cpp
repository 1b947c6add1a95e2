#include "tests/faults/cluster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "net/wire/create_topics.hpp"

namespace reprise::faults {
namespace {

// Empty if the node does not know of the topic.
std::vector<wire::MetadataResponse::Partition> partitions_seen_by(const Node& node) {
  const auto metadata = Cluster::metadata(node);
  if (!metadata || metadata->topics.empty()) return {};
  return metadata->topics.front().partitions;
}

bool sees_all_in_sync(const Node& node) {
  const auto is_in_sync = [](const auto& partition) {
    return partition.leader.known() && partition.isr.size() == partition.replicas.size();
  };
  return std::ranges::count_if(partitions_seen_by(node), is_in_sync) == partition_count;
}

}  // namespace

Cluster::Cluster() {
  for (Node& node : nodes_) start(node);
}

void Cluster::start(Node& node) {
  std::vector<std::string> voters;
  std::ranges::transform(nodes_, std::back_inserter(voters), &Node::as_voter);
  node.start(fmt::to_string(fmt::join(voters, ",")));
}

std::string Cluster::bootstrap_servers() const {
  std::vector<std::string> servers;
  std::ranges::transform(nodes_, std::back_inserter(servers),
                         [](const Node& node) { return to_string(node.address()); });
  return fmt::to_string(fmt::join(servers, ","));
}

bool Cluster::create_topic() {
  const auto answer = nodes_.front().ask(wire::CreateTopicsRequest{
      .topics = {
          {.name = topic_name, .partition_count = partition_count, .replication_factor = 3}}});
  if (!answer) return false;
  const ErrorCode error = answer->topics.at(0).error;
  return error == ErrorCode::none || error == ErrorCode::topic_already_exists;
}

bool Cluster::is_whole() {
  if (!std::ranges::all_of(nodes_, sees_all_in_sync)) return false;
  const std::optional<Quorum> state = quorum();
  if (!state) return false;
  const auto has_caught_up = [&](const auto& voter) { return voter.end == state->high_watermark; };
  return std::ranges::count_if(state->voters, has_caught_up) == std::ssize(nodes_);
}

Node* Cluster::controller() {
  const std::optional<Quorum> state = quorum();
  return state ? find(state->leader) : nullptr;
}

Node* Cluster::leader_besides_controller() {
  const Node* spared = controller();
  if (spared == nullptr) return nullptr;
  for (const auto& partition : partitions_seen_by(*spared)) {
    if (partition.leader != spared->id()) return find(partition.leader);
  }
  return nullptr;
}

Uuid Cluster::voting_directory_of(const Node& node) {
  for (const auto& voter : quorum().value_or(Quorum{}).voters) {
    if (voter.node == node.id()) return voter.directory;
  }
  return {};
}

std::optional<wire::MetadataResponse> Cluster::metadata(const Node& node) {
  return node.ask(wire::MetadataRequest{});
}

std::optional<Cluster::Quorum> Cluster::quorum() {
  using Request = wire::DescribeQuorumRequest;
  const Request request{{{std::string{Request::metadata_topic}, {Request::Partition{}}}}};
  for (const Node& node : nodes_) {
    const auto answer = node.ask(request);
    if (!answer || answer->error != ErrorCode::none) continue;
    const Quorum& state = answer->topics.at(0).partitions.at(0);
    if (state.error == ErrorCode::none) return state;
  }
  return std::nullopt;
}

Node* Cluster::find(NodeId id) {
  auto* const found = std::ranges::find(nodes_, id, &Node::id);
  return found == nodes_.end() ? nullptr : found;
}

}  // namespace reprise::faults
