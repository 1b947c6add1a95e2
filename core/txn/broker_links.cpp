#include "core/txn/broker_links.hpp"

namespace reprise {

// A broker in a new life may be at a new address, and the connection to the old may hang.
Result<PeerLink> BrokerLinks::to(NodeId broker) {
  const BrokerImage* registered = image_.broker(broker);
  if (registered == nullptr) {
    return fail(ErrorCode::broker_not_available, "broker {} is not registered", broker);
  }
  const auto known = known_.find(broker);
  if (known != known_.end() && known->second.life == registered->epoch) return known->second.link;

  const std::optional<Address> address = registered->peer_address();
  if (!address && broker != peers_.self()) {
    return fail(ErrorCode::broker_not_available, "broker {} has no listener for brokers", broker);
  }
  PeerLink link = peers_.link_to({broker, address.value_or(Address{})}, PeerRole::broker);
  known_.insert_or_assign(broker, Known{registered->epoch, link});
  return link;
}

}  // namespace reprise
