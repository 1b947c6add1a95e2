#include "core/broker/lease.hpp"

#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

BrokerRegistered registration_of(const BrokerSettings& settings) {
  BrokerRegistered broker{.id = settings.node_id,
                          .rack = settings.rack,
                          .peer_listener = settings.inter_broker_listener};
  for (const ListenerSettings& listener : settings.listeners) {
    if (listener.is_controller) continue;
    broker.endpoints.push_back({listener.name, listener.advertised.host, listener.advertised.port});
  }
  const auto min_insync = settings.values.find("min.insync.replicas");
  if (min_insync != settings.values.end()) {
    broker.settings.push_back({min_insync->first, min_insync->second});
  }
  return broker;
}

std::vector<PartitionId> partitions_in_doubt(const DataFolder& folder) {
  std::vector<PartitionId> partitions = folder.missing();
  for (const auto& [topic, logs] : folder.topics()) {
    for (const auto& [index, log] : logs) {
      if (log->in_doubt()) partitions.push_back({topic, index});
    }
  }
  std::erase_if(partitions, [](const PartitionId& id) { return id.topic == Quorum::log_topic; });
  return partitions;
}

}  // namespace

Lease::Lease(const Env& env, const BrokerSettings& settings, const DataFolder& folder,
             ControllerClient& controller)
    : env_(env),
      settings_(settings),
      folder_(folder),
      controller_(controller),
      incarnation_(env.random.uuid()) {}

Result<Offset> Lease::obtain() {
  RegisterBroker change{registration_of(settings_), partitions_in_doubt(folder_)};
  change.broker.directory = folder_.identity().directory;
  change.broker.incarnation = incarnation_;

  for (std::string last_reason;;) {
    const Instant deadline = env_.clock.after(std::chrono::seconds{10});
    const auto answer = controller_.ask(change, Effect::apply, deadline);
    if (answer && answer->decision) {
      fresh_until_ = env_.clock.after(settings_.session_timeout);
      return answer->visible_at;
    }
    const Error& reason = answer ? answer->decision.error() : answer.error();
    if (answer && reason.code != ErrorCode::duplicate_broker_registration) return reason;
    if (std::exchange(last_reason, reason.message) != reason.message) {
      env_.log.warning("cannot register yet: {}", reason.message);
    }
    sleep_until(env_, env_.clock.after(settings_.heartbeat_interval));
  }
}

Error Lease::keep(BrokerEpoch epoch, const std::function<Offset()>& applied) {
  // Short enough for a second try, on a new connection, before the lease runs out.
  const auto timeout = std::max(settings_.session_timeout / 3, settings_.heartbeat_interval);
  for (;;) {
    const Instant next = env_.clock.after(settings_.heartbeat_interval);
    const Result<void> renewed =
        controller_.heartbeat(settings_.node_id, epoch, applied(), env_.clock.after(timeout));
    if (renewed) fresh_until_ = env_.clock.after(settings_.session_timeout);
    if (renewed.code() == ErrorCode::stale_broker_epoch ||
        renewed.code() == ErrorCode::broker_id_not_registered) {
      return {ErrorCode::stale_broker_epoch, renewed.error().message};
    }
    sleep_until(env_, next);
  }
}

const BrokerImage* Lease::find_in(const Image& image) const {
  const BrokerImage* broker = image.broker(settings_.node_id);
  return broker != nullptr && broker->incarnation == incarnation_ ? broker : nullptr;
}

}  // namespace reprise
