#include "net/client/brokers.hpp"

#include <algorithm>
#include <utility>

namespace reprise::client {

Result<void> Brokers::refresh(const std::set<std::string>& topics) {
  wire::MetadataRequest request{.allow_auto_topic_creation = settings_.allow_auto_create_topics};
  request.topics.emplace();
  for (const std::string& name : topics) request.topics->push_back({.name = name});

  const std::uint64_t serial = ++refreshes_begun_;
  const wire::MetadataResponse response = TRY(call_any(request));
  // An answer that was overtaken could bring back a topic that has since been deleted.
  if (serial < newest_refresh_applied_) {
    return Error{ErrorCode::leader_not_available, "newer metadata arrived first"};
  }
  newest_refresh_applied_ = serial;
  metadata_.apply(response);
  return {};
}

Result<std::unique_ptr<Session>> Brokers::open(NodeId broker) {
  return Session::open(env_, TRY(address_of(broker)), settings_);
}

// The jitter keeps clients that failed together from coming back together.
Duration Brokers::backoff(std::int64_t failures) const {
  const auto doublings = std::clamp<std::int64_t>(failures - 1, 0, 20);
  const Duration pause =
      std::min(settings_.retry_backoff * (1 << doublings), settings_.retry_backoff_max);
  const Duration jittered = pause * env_.random.between(80, 120) / 100;
  return std::max<Duration>(jittered, std::chrono::milliseconds{1});
}

Result<Address> Brokers::address_of(NodeId broker) const {
  const auto found = metadata_.brokers().find(broker);
  if (found != metadata_.brokers().end()) return found->second;
  return fail(ErrorCode::leader_not_available, "broker {} is not in the cluster", broker);
}

// The bootstrap servers stay among the choices, in case every known broker has moved.
Address Brokers::any_address() const {
  std::vector<Address> choices = settings_.bootstrap_servers;
  for (const auto& [id, address] : metadata_.brokers()) {
    if (std::ranges::count(choices, address) == 0) choices.push_back(address);
  }
  return choices[turn_ % choices.size()];
}

Result<std::unique_ptr<Session>> Brokers::borrow(const Address& address) {
  const auto idle = idle_.lower_bound(address);
  if (idle == idle_.end() || idle->first != address) {
    return Session::open(env_, address, settings_);
  }
  return std::move(idle_.extract(idle).mapped());
}

// What broke one connection to a broker has most likely broken the others.
void Brokers::give_back(const Address& address, std::unique_ptr<Session> session) {
  if (session->is_open()) {
    idle_.emplace(address, std::move(session));
  } else {
    idle_.erase(address);
  }
}

}  // namespace reprise::client
