#include "net/admin/quorum.hpp"

#include <algorithm>

#include "net/client/run_until.hpp"
#include "net/wire/describe_quorum.hpp"
#include "net/wire/raft_voters.hpp"

namespace reprise::admin {
namespace {

using wire::DescribeQuorumResponse;

constexpr std::chrono::seconds quorum_patience{5};
constexpr std::int64_t longest_silence_ms = 5000;

// The times are by the leader's clock, which reports its own last fetch as now.
std::vector<QuorumNode> quorum_nodes(const std::vector<DescribeQuorumResponse::Member>& members,
                                     const DescribeQuorumResponse::Member& leader) {
  std::vector<QuorumNode> nodes;
  for (const auto& member : members) {
    const bool is_recent = member.last_fetch.known() &&
                           member.last_fetch.value >= leader.last_fetch.value - longest_silence_ms;
    nodes.push_back({.id = member.node,
                     .directory = member.directory,
                     .lag = std::max<std::int64_t>(leader.end - std::max(member.end, Offset{0}), 0),
                     .is_in_touch = is_recent || &member == &leader});
  }
  std::ranges::sort(nodes, {},
                    [](const QuorumNode& one) { return std::pair{one.id, one.directory}; });
  return nodes;
}

Result<QuorumView> quorum_view(const DescribeQuorumResponse& response) {
  const auto log = TRY(client::sole_partition(response));
  const auto leader =
      std::ranges::find(log.voters, log.leader, &DescribeQuorumResponse::Member::node);
  if (leader == log.voters.end()) {
    return Error{ErrorCode::leader_not_available, "the quorum's leader is handing over"};
  }
  QuorumView quorum{log.leader, log.leader_epoch, log.high_watermark,
                    quorum_nodes(log.voters, *leader), quorum_nodes(log.observers, *leader)};
  for (QuorumNode& voter : quorum.voters) {
    const auto node =
        std::ranges::find(response.nodes, voter.id, &DescribeQuorumResponse::Node::id);
    if (node == response.nodes.end() || node->listeners.empty()) continue;
    voter.address = Address{node->listeners.front().host, node->listeners.front().port};
  }
  return quorum;
}

}  // namespace

Result<QuorumView> describe_quorum(Cluster& cluster) {
  const wire::DescribeQuorumRequest request{
      .topics = {{std::string{wire::DescribeQuorumRequest::metadata_topic}, {{.index = 0}}}}};
  Result<DescribeQuorumResponse> response =
      Error{ErrorCode::request_timed_out, "no leader of the quorum answers"};
  const Env& env = cluster.env();
  client::run_until(env, env.clock.after(quorum_patience),
                    [&] { response = cluster.ask_any(request); });
  return quorum_view(TRY(std::move(response)));
}

Result<void> add_voter(Cluster& cluster, NodeId node, const Address& address,
                       const std::string& listener) {
  const QuorumView quorum = TRY(describe_quorum(cluster));
  const auto observer = std::ranges::find_if(
      quorum.observers, [&](const QuorumNode& one) { return one.id == node && one.is_in_touch; });
  if (observer != quorum.observers.end()) {
    TRY(cluster.ask_any(
        wire::AddRaftVoterRequest{.timeout_ms = cluster.timeout_ms(),
                                  .voter = node,
                                  .directory = observer->directory,
                                  .listeners = {{listener, address.host, address.port}}}));
    return {};
  }
  if (std::ranges::count(quorum.voters, node, &QuorumNode::id) > 0) {
    return fail(ErrorCode::duplicate_voter, "node {} is a voter already", node);
  }
  return fail(ErrorCode::voter_not_found,
              "node {} does not observe the quorum; start it with the controller role and "
              "controller.quorum.bootstrap.servers",
              node);
}

Result<void> remove_voter(Cluster& cluster, NodeId node) {
  const QuorumView quorum = TRY(describe_quorum(cluster));
  const auto voter = std::ranges::find(quorum.voters, node, &QuorumNode::id);
  if (voter == quorum.voters.end()) {
    return fail(ErrorCode::voter_not_found, "node {} is no voter", node);
  }
  TRY(cluster.ask_any(wire::RemoveRaftVoterRequest{.voter = node, .directory = voter->directory}));
  return {};
}

}  // namespace reprise::admin
