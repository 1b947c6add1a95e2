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
  const Target::Kind role = pick(
      random_, {leader, leader, follower, controller, broker, broker, coordinator, coordinator});
  if (role == coordinator) {
    const std::optional<Target> found = a_coordinator();
    return found ? *found : a_leader();
  }
  if (role == broker) return any_node();
  if (role == follower) return a_follower();
  return role == controller ? Target{controller} : a_leader();
}

std::optional<Target> Aims::a_coordinator() {
  std::vector<Target> all;
  for (const std::string& group : groups_of(plan_)) {
    all.push_back({.kind = Target::Kind::coordinator, .key = group});
  }
  for (const std::string& id : transactional_ids_of(plan_)) {
    all.push_back({.kind = Target::Kind::txn_coordinator, .key = id});
  }
  if (all.empty()) return std::nullopt;
  return pick_from(random_, all);
}

Target Aims::a_leader() {
  // The first topic keeps all its records, so it has the most to lose.
  return a_leader_of(random_.one_in(2) ? plan_.topics.front() : pick_from(random_, plan_.topics));
}

Target Aims::a_leader_of(const TopicPlan& topic) {
  return {.kind = Target::Kind::leader, .partition = partition_of(topic)};
}

std::optional<Target> Aims::a_coordinated_client() {
  std::vector<Target> all;
  for (std::int64_t index = 0; const ProducerPlan& producer : plan_.producers) {
    if (producer.is_transactional()) all.push_back({Target::Kind::producer, index});
    ++index;
  }
  for (std::int64_t index = 0; const ConsumerPlan& consumer : plan_.consumers) {
    if (consumer.group) all.push_back({Target::Kind::consumer, index});
    ++index;
  }
  for (std::int64_t index = 0; index < std::ssize(plan_.pipelines); ++index) {
    all.push_back({Target::Kind::pipeline, index});
  }
  if (all.empty()) return std::nullopt;
  return pick_from(random_, all);
}

std::optional<Target> Aims::any_client() {
  if (std::optional<Target> one = a_coordinated_client(); one && random_.one_in(2)) return one;
  const std::int64_t producers = std::ssize(plan_.producers);
  const std::int64_t clients = producers + std::ssize(plan_.consumers);
  if (clients == 0) return std::nullopt;
  const std::int64_t index = random_.between(0, clients - 1);
  if (index < producers) return Target{Target::Kind::producer, index};
  return Target{Target::Kind::consumer, index - producers};
}

const char* Aims::a_coordinators_api() {
  std::vector<const char*> apis;
  if (!groups_of(plan_).empty()) {
    apis = {"JoinGroup",    "SyncGroup",    "Heartbeat",  "ConsumerGroupHeartbeat",
            "OffsetCommit", "OffsetCommit", "OffsetFetch"};
  }
  if (has_transactions(plan_)) {
    apis.insert(apis.end(), {"EndTxn", "EndTxn", "EndTxn", "AddPartitionsToTxn"});
    if (plan_.brokers > 1) apis.insert(apis.end(), {"Vouch", "Vouch", "Markers", "Markers"});
  }
  if (!plan_.pipelines.empty()) apis.insert(apis.end(), 2, "TxnOffsetCommit");
  return apis.empty() ? nullptr : pick_from(random_, apis);
}

const char* Aims::any_api() {
  if (const char* api = a_coordinators_api(); api != nullptr && random_.one_in(3)) return api;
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
