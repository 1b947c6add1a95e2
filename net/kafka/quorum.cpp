// DescribeQuorum, AddRaftVoter and RemoveRaftVoter.
#include "core/quorum/quorum.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using wire::DescribeQuorumResponse;

// A voter has one address here, and Kafka's tools want it under a listener's name.
std::string controller_listener_name(const BrokerSettings& settings) {
  for (const ListenerSettings& listener : settings.listeners) {
    if (listener.is_controller) return listener.name;
  }
  const auto given = settings.values.find("controller.listener.names");
  if (given == settings.values.end()) return "CONTROLLER";
  const std::vector<std::string> names = list_items(given->second);
  return names.empty() ? "CONTROLLER" : names.front();
}

std::vector<DescribeQuorumResponse::Member> to_members(const std::vector<CopyDescription>& copies) {
  std::vector<DescribeQuorumResponse::Member> members;
  members.reserve(copies.size());
  for (const auto& [who, end, last_fetch, last_caught_up] : copies) {
    members.push_back({who.node, who.directory, end, last_fetch, last_caught_up});
  }
  return members;
}

bool asks_for_the_metadata_log(const wire::DescribeQuorumRequest& request) {
  if (request.topics.size() != 1) return false;
  const auto& [name, partitions] = request.topics.front();
  return name == wire::DescribeQuorumRequest::metadata_topic && partitions.size() == 1 &&
         partitions.front().index == 0;
}

DescribeQuorumResponse no_such_quorum(const wire::DescribeQuorumRequest& request) {
  DescribeQuorumResponse response;
  for (const auto& [name, partitions] : request.topics) {
    response.topics.push_back({name});
    for (const auto& [index] : partitions) {
      response.topics.back().partitions.push_back({index, ErrorCode::unknown_topic_or_partition});
    }
  }
  return response;
}

Result<void> check_cluster_id(const Broker& broker, const std::optional<std::string>& expected) {
  const std::string actual = to_string(broker.cluster_id());
  if (!expected || *expected == actual) return {};
  return fail(ErrorCode::inconsistent_cluster_id, "this is cluster {}, not {}", actual,
              quote(*expected));
}

Result<Address> address_of_new_voter(const BrokerSettings& settings,
                                     const std::vector<wire::VoterListener>& listeners) {
  const std::string name = controller_listener_name(settings);
  const auto listener = listeners.size() == 1
                            ? listeners.begin()
                            : std::ranges::find(listeners, name, &wire::VoterListener::name);
  if (listener == listeners.end() || listener->host.empty() || listener->port == 0) {
    return fail(ErrorCode::invalid_request, "a voter needs a host and a port for listener {}",
                quote(name));
  }
  return Address{listener->host, listener->port};
}

Result<void> add_raft_voter(const Context& context, const wire::AddRaftVoterRequest& request) {
  TRY(permit(context, Operation::alter, the_cluster));
  TRY(check_cluster_id(context.broker, request.cluster_id));
  const Address address = TRY(address_of_new_voter(context.broker.settings(), request.listeners));
  return context.broker.quorum().add_voter({request.voter, request.directory, address},
                                           AdminRequest{context, request.timeout_ms}.deadline());
}

Result<void> remove_raft_voter(const Context& context,
                               const wire::RemoveRaftVoterRequest& request) {
  TRY(permit(context, Operation::alter, the_cluster));
  TRY(check_cluster_id(context.broker, request.cluster_id));
  return context.broker.quorum().remove_voter(request.voter, request.directory,
                                              AdminRequest{context}.deadline());
}

}  // namespace

DescribeQuorumResponse handle(const Context& context, const wire::DescribeQuorumRequest& request) {
  if (const auto permitted = permit(context, Operation::describe, the_cluster); !permitted) {
    return {.error = permitted.code(), .error_message = permitted.error().message};
  }
  if (!asks_for_the_metadata_log(request)) return no_such_quorum(request);
  const Result<QuorumDescription> quorum =
      context.broker.quorum().describe(AdminRequest{context}.deadline());
  DescribeQuorumResponse response;
  report(response, quorum);
  if (!quorum) return response;

  const DescribeQuorumResponse::Partition log{.leader = quorum->leader,
                                              .leader_epoch = quorum->epoch,
                                              .high_watermark = quorum->committed,
                                              .voters = to_members(quorum->voters),
                                              .observers = to_members(quorum->observers)};
  response.topics.push_back({request.topics.front().name, {log}});
  const std::string listener = controller_listener_name(context.broker.settings());
  for (const CopyDescription& voter : quorum->voters) {
    const auto& [host, port] = voter.who.address;
    response.nodes.push_back({voter.who.node});
    if (port != 0) response.nodes.back().listeners.push_back({listener, host, port});
  }
  return response;
}

wire::VoterChangeResponse handle(const Context& context, const wire::AddRaftVoterRequest& request) {
  wire::VoterChangeResponse response;
  report(response, add_raft_voter(context, request));
  return response;
}

wire::VoterChangeResponse handle(const Context& context,
                                 const wire::RemoveRaftVoterRequest& request) {
  wire::VoterChangeResponse response;
  report(response, remove_raft_voter(context, request));
  return response;
}

}  // namespace reprise::kafka
