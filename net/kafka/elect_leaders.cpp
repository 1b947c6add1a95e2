#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/partitions.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

Result<Election> election_of(wire::ElectionType type) {
  if (type == wire::ElectionType::preferred) return Election::preferred;
  if (type == wire::ElectionType::unclean) return Election::unclean;
  return fail(ErrorCode::invalid_request, "there is no election type {}", static_cast<int>(type));
}

Result<void> check_election_is_needed(const PartitionState& state, Election election) {
  if (election == Election::preferred && state.leader == state.replicas.front()) {
    return Error{ErrorCode::election_not_needed, "the preferred replica leads already"};
  }
  if (election == Election::unclean && state.leader.known()) {
    return Error{ErrorCode::election_not_needed, "the partition has a leader"};
  }
  return {};
}

}  // namespace

wire::ElectLeadersResponse handle(const Context& context,
                                  const wire::ElectLeadersRequest& request) {
  const AdminRequest admin{context, request.timeout_ms};
  const Result<void> permitted = permit(context, Operation::alter, the_cluster);
  if (!permitted && !request.topics) return {.error = permitted.code()};
  Result<Election> election = permitted ? election_of(request.election) : permitted.error();
  if (election) {
    if (const Result<void> caught_up = admin.catch_up(); !caught_up) election = caught_up.error();
  }

  const auto elect = [&](const TopicPartition& partition) -> Result<void> {
    const Election kind = TRY(election);
    const PartitionState* state = TRY(find_partition(context.broker.image(), partition));
    TRY(check_election_is_needed(*state, kind));
    TRY(admin.ask(ElectLeader{partition, kind}));
    return {};
  };
  const auto answer = [&](const std::string& topic, std::int32_t index) {
    wire::PartitionOutcome outcome{index};
    report(outcome, elect({topic, index}));
    return outcome;
  };
  const PartitionList wanted =
      request.topics ? *request.topics : all_partitions(context.broker.image());
  wire::ElectLeadersResponse response{
      .error = election.code(),
      .topics = answer_each<wire::PartitionOutcome>(context.env, wanted, answer)};

  // Whoever asks for all partitions hears only of those that needed an election.
  if (request.topics) return response;
  for (auto& topic : response.topics) {
    std::erase_if(topic.partitions, [](const wire::PartitionOutcome& outcome) {
      return outcome.error == ErrorCode::election_not_needed;
    });
  }
  return response;
}

}  // namespace reprise::kafka
