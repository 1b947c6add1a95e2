#include "core/controller/leases.hpp"

namespace reprise {
namespace {

bool means_the_dialler_itself(std::string_view spelt) {
  const std::string host = lower_case(spelt);
  const bool is_wildcard = host.find_first_not_of("0.:") == std::string::npos;
  return is_wildcard || host == "localhost" || host.starts_with("localhost.") ||
         host.ends_with(".localhost") || host == "::1" || host == "0:0:0:0:0:0:0:1" ||
         host.starts_with("127.") || host.starts_with("::ffff:127.");
}

}  // namespace

void Leases::grant(NodeId broker, Instant now) {
  const Instant overdue = now + heartbeat_interval_ + heartbeat_interval_ / 4;
  leases_[broker] = {.renewed = now, .next_probe = overdue, .renewal = ++renewals_};
}

void Leases::inherit(NodeId broker, Instant now) {
  leases_[broker] = {.renewed = now, .next_probe = now, .renewal = ++renewals_};
}

void Leases::revoke(NodeId broker) {
  leases_.erase(broker);
}

Leases::Findings Leases::look(Instant now) {
  const Duration absence = std::max(now - next_look_.value_or(now), Duration{0});
  next_look_ = now + std::max<Duration>(heartbeat_interval_ / 4, std::chrono::milliseconds{1});

  Findings findings;
  for (auto& [broker, lease] : leases_) {
    lease.renewed = std::min(lease.renewed + absence, now);
    if (now - lease.renewed >= session_timeout_) {
      findings.expired.push_back(broker);
    } else if (now >= lease.next_probe) {
      findings.probes.push_back({broker, lease.renewal});
      lease.next_probe = now + heartbeat_interval_ / 2;
    }
  }
  return findings;
}

bool Leases::is_ended_by_refusal(const Probe& probe) const {
  const auto lease = leases_.find(probe.broker);
  return lease != leases_.end() && lease->second.renewal == probe.renewal;
}

bool can_be_probed_from(std::string_view machine, const BrokerImage& broker) {
  const std::optional<Address> address = broker.peer_address();
  return address && (broker.machine == machine || !means_the_dialler_itself(address->host));
}

}  // namespace reprise
