#include <set>

#include "core/controller/decide.hpp"
#include "core/controller/draft.hpp"

namespace reprise {
namespace {

constexpr std::int64_t producer_ids_per_block = 1000;

Decision dismiss(const Grounds& grounds, const NodeList& brokers, BrokerStatus status) {
  Draft draft{grounds};
  for (const NodeId broker : brokers) draft.add(BrokerStatusChanged{broker, status});
  draft.revise_hosted_by(brokers, [&](const PartitionId&, PartitionState& state) {
    leave_isr(state, brokers, grounds.safeguards);
  });
  return draft.finish();
}

// A leader that restarts may have lost an unsynced tail, and would give its offsets to other
// records. A new epoch lets readers tell the two apart. A follower that kept running is readier.
void step_down(const Image& image, PartitionState& state) {
  const NodeList others = live_among(image, without(state.isr, {state.leader}));
  const auto successor = std::ranges::find_first_of(state.replicas, others);
  if (successor != state.replicas.end()) state.leader = *successor;
  state.leader_epoch = state.leader_epoch.next();
}

}  // namespace

Result<const BrokerImage*> broker_in_epoch(const Image& image, NodeId id, BrokerEpoch epoch) {
  const BrokerImage* broker = image.broker(id);
  if (broker == nullptr) {
    return fail(ErrorCode::broker_id_not_registered, "broker {} has not registered", id);
  }
  if (broker->epoch != epoch) {
    return fail(ErrorCode::stale_broker_epoch, "broker {} is registered in epoch {}, and not {}",
                id, broker->epoch, epoch);
  }
  return broker;
}

Result<Decision> judge(const Grounds& grounds, const RegisterBroker& change) {
  BrokerRegistered life = change.broker;
  if (!life.id.known()) return fail(ErrorCode::invalid_request, "a broker needs an id");
  const BrokerImage* old = grounds.image.broker(life.id);
  if (old != nullptr && life.incarnation.known() && old->incarnation == life.incarnation) {
    return Decision{};
  }

  // A data folder is locked, so whoever has the old life's folder knows that life to be over.
  const bool has_other_folder = old != nullptr && old->directory != life.directory;
  if (has_other_folder && old->is_live()) {
    grounds.probes.reached("controller-refuses-duplicate-broker");
    return fail(ErrorCode::duplicate_broker_registration,
                "another broker with the id {} and another data folder still holds its lease",
                life.id);
  }

  life.epoch = grounds.image.next_broker_epoch();
  const bool heeds_doubt = grounds.safeguards.guard_against(Safeguard::last_replica_standing);
  const std::set<PartitionId> in_doubt{change.in_doubt.begin(), change.in_doubt.end()};
  Draft draft{grounds};
  draft.add(life);
  draft.revise_hosted_by({life.id}, [&](const PartitionId& id, PartitionState& state) {
    if (heeds_doubt && (has_other_folder || in_doubt.contains(id))) {
      cast_doubt_on(state, life.id, grounds.safeguards);
    } else if (state.leader == life.id) {
      step_down(grounds.image, state);
    }
  });
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const RetireBroker& change) {
  const BrokerImage& broker = *TRY(broker_in_epoch(grounds.image, change.broker, change.epoch));
  if (broker.status == BrokerStatus::stopped) return Decision{};
  return dismiss(grounds, {broker.id}, BrokerStatus::stopped);
}

Result<Decision> judge(const Grounds& grounds, const UnregisterBroker& change) {
  const BrokerImage* broker = grounds.image.broker(change.broker);
  if (broker == nullptr) {
    return fail(ErrorCode::broker_id_not_registered, "there is no broker {}", change.broker);
  }
  for (const auto& [name, topic] : grounds.image.topics()) {
    for (const PartitionState& state : topic.partitions) {
      if (!is_among(broker->id, state.replicas)) continue;
      return fail(ErrorCode::invalid_request,
                  "broker {} still has a replica of {}: move its partitions first", broker->id,
                  name);
    }
  }
  if (broker->is_live()) {
    return fail(ErrorCode::invalid_request, "broker {} is running: stop it first", broker->id);
  }
  return Decision{BrokerUnregistered{broker->id, grounds.image.next_broker_epoch()}};
}

Decision fence(const Grounds& grounds, const NodeList& brokers) {
  return dismiss(grounds, brokers, BrokerStatus::fenced);
}

Decision unfence(const Grounds& grounds, NodeId broker) {
  Draft draft{grounds};
  draft.add(BrokerStatusChanged{broker, BrokerStatus::live});
  draft.revise_hosted_by({broker});
  return draft.finish();
}

Result<Decision> judge(const Grounds& grounds, const ReserveProducerIds& change) {
  const ProducerId first = grounds.image.next_producer_id();
  return Decision{
      ProducerIdsReserved{change.broker, first, {first.value + producer_ids_per_block}}};
}

}  // namespace reprise
