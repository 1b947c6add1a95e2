#include "core/controller/decide.hpp"
#include "core/controller/office.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise {

Result<Done> Office::answer(const BrokerHeartbeat& heartbeat) {
  if (heartbeat.epoch >= image_.next_broker_epoch()) {
    return fail(ErrorCode::not_controller, "broker {} has registered with a later controller",
                heartbeat.broker);
  }
  auto broker = broker_in_epoch(image_, heartbeat.broker, heartbeat.epoch);
  if (broker && (*broker)->status == BrokerStatus::stopped) {
    broker = fail(ErrorCode::stale_broker_epoch, "broker {} has retired", heartbeat.broker);
  }
  if (!broker) {
    TRY(wait_until_all_is_committed());
    return broker.error();
  }

  if ((*broker)->status == BrokerStatus::fenced) {
    if (heartbeat.applied < fenced_at_.at(heartbeat.broker)) return Done{};
    TRY(propose(unfence(grounds_, heartbeat.broker)));
    env_.probes.reached("controller-unfences");
    env_.log.info("broker {} is back", heartbeat.broker);
  }
  leases_.grant(heartbeat.broker, env_.clock.now());
  return Done{};
}

void Office::watch_leases() {
  Scope probes{env_};
  for (;;) {
    const Leases::Findings findings = leases_.look(env_.clock.now());
    if (!findings.expired.empty()) {
      env_.probes.reached("controller-fences-silent-broker");
      fence_for(findings.expired, "it has sent no heartbeat for too long");
    }
    for (const Leases::Probe& due : findings.probes) probes.spawn([this, due] { probe(due); });
    sleep_until(env_, leases_.next_look());
  }
}

void Office::probe(const Leases::Probe& probe) {
  if (image_.broker(probe.broker) == nullptr) return;
  const BrokerImage& broker = *image_.broker(probe.broker);
  if (broker.id == peers_.self() || !can_be_probed_from(env_.network.host_name(), broker)) return;
  const Instant deadline = env_.clock.after(2 * settings_.heartbeat_interval);
  if (!peers_.is_refused_at(*broker.peer_address(), deadline)) return;
  if (!leases_.is_ended_by_refusal(probe)) return;
  env_.probes.reached("controller-fences-dead-broker");
  fence_for({probe.broker}, "its process is gone");
}

void Office::fence_for(const NodeList& brokers, std::string_view reason) {
  if (!propose(fence(grounds_, brokers))) return;
  for (const NodeId broker : brokers) env_.log.warning("broker {} is fenced: {}", broker, reason);
  if (leaderless_.empty()) return;
  env_.log.warning("partitions without a leader: {}", leaderless_.size());
}

}  // namespace reprise
