#include "sim/scenario/chaos_aims.hpp"

namespace reprise::sim {

using std::chrono::microseconds;
using std::chrono::milliseconds;

Duration Aims::up_to(Duration most) {
  return microseconds{random_.between(0, std::chrono::floor<microseconds>(most).count())};
}

Duration Aims::of_any_scale(Duration most) {
  return up_to(most / pick(random_, {1, 8, 64}));
}

Target Aims::any_node() {
  return {Target::Kind::broker, random_.between(1, plan_.nodes())};
}

Target Aims::any_broker() {
  return {Target::Kind::broker, random_.between(1, plan_.brokers)};
}

TopicPartition Aims::partition_of(const TopicPlan& topic) {
  return {topic.name, static_cast<std::int32_t>(random_.between(0, topic.partitions - 1))};
}

Target Aims::a_follower() {
  const TopicPlan topic = pick_from(random_, plan_.topics);
  if (replicas_of(topic, plan_) == 1 || random_.one_in(3)) return any_broker();
  return {.kind = Target::Kind::follower, .partition = partition_of(topic)};
}

Target Aims::a_node_of_note() {
  using enum Target::Kind;
  if (plan_.nodes() == 1) return any_node();
  const Target::Kind role = pick(random_, {leader, leader, follower, controller, broker, broker});
  if (role == broker) return any_node();
  if (role == follower) return a_follower();
  return role == controller ? Target{controller} : a_leader();
}

Target Aims::a_leader() {
  // The first topic keeps all its records, so it has the most to lose.
  const TopicPlan topic =
      random_.one_in(2) ? plan_.topics.front() : pick_from(random_, plan_.topics);
  return {.kind = Target::Kind::leader, .partition = partition_of(topic)};
}

std::optional<Target> Aims::any_client() {
  const std::int64_t producers = std::ssize(plan_.producers);
  const std::int64_t clients = producers + std::ssize(plan_.consumers);
  if (clients == 0) return std::nullopt;
  const std::int64_t index = random_.between(0, clients - 1);
  if (index < producers) return Target{Target::Kind::producer, index};
  return Target{Target::Kind::consumer, index - producers};
}

const char* Aims::any_api() {
  if (plan_.nodes() == 1 || random_.one_in(3)) {
    return pick(random_, {"Produce", "Produce", "Produce", "InitProducerId"});
  }
  return pick(random_,
              {"ReplicaFetch", "ReplicaFetch", "ReplicaProgress", "ChangeIsrs", "ChangeIsrs",
               "ChangeIsrs", "RegisterBroker", "RetireBroker", "BrokerHeartbeat", "LogEnds",
               "AskForVote", "AskForVote", "FetchMetadata", "FetchSnapshotPiece", "ChangeVoters"});
}

void Aims::after_request(Fault& fault, const char* api) {
  fault.on = {pick(random_, {EventKind::request, EventKind::response}), api};
  fault.after = of_any_scale(milliseconds{8});
}

void Aims::at_a_delicate_moment(Fault& fault) {
  using enum EventKind;
  const EventKind event = plan_.nodes() == 1 ? pick(random_, {request, request, request, reached})
                                             : pick(random_, {request, request, reached, elected});
  fault.target = {Target::Kind::event};
  if (event == request) return after_request(fault, any_api());
  fault.on = {event, event == elected && random_.one_in(3) ? "controller" : ""};
  fault.after = of_any_scale(milliseconds{40});
}

void Aims::into_a_start(Fault& fault, std::int64_t nth) {
  const bool in_recovery = !random_.one_in(3);
  fault.target = {Target::Kind::event};
  fault.on = {in_recovery ? EventKind::start : EventKind::ready, "", nth};
  fault.after = of_any_scale(milliseconds{in_recovery ? 200 : 1000});
}

}  // namespace reprise::sim
