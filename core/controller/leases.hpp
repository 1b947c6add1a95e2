#pragma once

#include <map>

#include "core/controller/membership.hpp"
#include "core/env/clock.hpp"
#include "core/env/network.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// Which brokers count as alive. A lease runs out after a long silence, or ends at once when the
// broker's machine says that nothing listens for it.
class Leases {
 public:
  Leases(Duration heartbeat_interval, Duration session_timeout)
      : heartbeat_interval_(heartbeat_interval), session_timeout_(session_timeout) {}

  // Begins or renews a lease.
  void grant(NodeId broker, Instant now);
  // A lease that an earlier controller granted, to a broker that may have died with it.
  void inherit(NodeId broker, Instant now);
  void revoke(NodeId broker);

  struct Probe {
    NodeId broker;
    std::uint64_t renewal = 0;
  };
  struct Findings {
    NodeList expired;
    std::vector<Probe> probes;  // To be made now.
  };
  // Call at next_look(). The time by which the call is late counts against nobody, because a
  // controller that was not running heard nothing.
  Findings look(Instant now);
  Instant next_look() const { return next_look_.value_or(Instant{}); }

  // A refusal says nothing of a broker that has been heard from since the probe began.
  bool is_ended_by_refusal(const Probe& probe) const;

 private:
  struct Lease {
    Instant renewed;
    Instant next_probe;
    std::uint64_t renewal = 0;
  };

  const Duration heartbeat_interval_;
  const Duration session_timeout_;
  std::map<NodeId, Lease> leases_;
  std::uint64_t renewals_ = 0;
  std::optional<Instant> next_look_;
};

// Whether the broker's peer address means its machine when it is dialled from this one.
bool can_be_probed_from(std::string_view machine, const BrokerImage& broker);

}  // namespace reprise
