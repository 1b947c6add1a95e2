#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/partitions.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

bool is_on_the_move(const PartitionState& state) {
  return !state.original.empty();
}

Result<void> reassign_partition(const Context& context, const AdminRequest& admin,
                                Reassign change) {
  const PartitionState* state = TRY(find_partition(context.broker.image(), change.partition));
  if (!is_on_the_move(*state)) {
    if (!change.replicas) {
      return Error{ErrorCode::no_reassignment_in_progress, "the partition is not being moved"};
    }
    if (*change.replicas == state->replicas) return {};
  }
  TRY(admin.ask(std::move(change)));
  return {};
}

}  // namespace

wire::AlterPartitionReassignmentsResponse handle(
    const Context& context, const wire::AlterPartitionReassignmentsRequest& request) {
  const AdminRequest admin{context, request.timeout_ms};
  wire::AlterPartitionReassignmentsResponse response{.may_change_replica_count =
                                                         request.may_change_replica_count};
  const Result<void> permitted = permit(context, Operation::alter, the_cluster);
  report(response, permitted ? admin.catch_up() : permitted);
  if (response.error != ErrorCode::none) return response;

  const auto answer = [&](const std::string& topic, const auto& wanted) {
    Reassign change{{topic, wanted.index}, wanted.replicas, request.may_change_replica_count};
    wire::PartitionOutcome outcome{wanted.index};
    report(outcome, reassign_partition(context, admin, std::move(change)));
    return outcome;
  };
  response.topics = answer_each<wire::PartitionOutcome>(context.env, request.topics, answer);
  return response;
}

wire::ListPartitionReassignmentsResponse handle(
    const Context& context, const wire::ListPartitionReassignmentsRequest& request) {
  wire::ListPartitionReassignmentsResponse response;
  const Result<void> permitted = permit(context, Operation::describe, the_cluster);
  report(response, permitted ? AdminRequest{context, request.timeout_ms}.catch_up() : permitted);
  if (response.error != ErrorCode::none) return response;

  const Image& image = context.broker.image();
  for (const auto& [name, indexes] : existing_partitions(image, request.topics)) {
    wire::ListPartitionReassignmentsResponse::Topic moving{name};
    for (const std::int32_t index : indexes) {
      const PartitionState& state = *image.topic(name)->partition(index);
      if (!is_on_the_move(state)) continue;
      moving.partitions.push_back({index, state.replicas, state.adding, state.removing});
    }
    if (!moving.partitions.empty()) response.topics.push_back(std::move(moving));
  }
  return response;
}

}  // namespace reprise::kafka
