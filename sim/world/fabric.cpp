#include "sim/world/fabric.hpp"

#include <algorithm>

#include "sim/world/socket.hpp"

namespace reprise::sim {

Remedy Fabric::hinder(Hindrance hindrance) {
  timeline_.record("hinder", hindrance.cuts, hindrance.delay.count());
  const auto added = hindrances_.insert(hindrances_.end(), std::move(hindrance));
  for (auto& [ends, way] : links_) way.hinder(*added);
  return [this, added] {
    timeline_.record("clear");
    for (auto& [ends, way] : links_) way.clear(*added);
    hindrances_.erase(added);
  };
}

bool Fabric::is_clear(std::string_view one, std::string_view other) {
  if (hindrances_.empty()) return true;
  return !link(host_named(one), host_named(other)).hinders_all_flows() &&
         !link(host_named(other), host_named(one)).hinders_all_flows();
}

void Fabric::stall(std::string_view machine, Duration duration) {
  timeline_.record("stall", stable_hash(machine), duration.count());
  Host& host = host_named(machine);
  host.stalled_until = std::max(host.stalled_until, timeline_.now() + duration);
}

void Fabric::stall(std::string_view one, std::string_view other, Duration duration) {
  timeline_.record("stall", stable_hash(one), stable_hash(other), duration.count());
  link(host_named(one), host_named(other)).stall_until(timeline_.now() + duration);
  link(host_named(other), host_named(one)).stall_until(timeline_.now() + duration);
}

void Fabric::reset(std::string_view machine) {
  timeline_.record("reset", stable_hash(machine));
  for (const auto& socket : sockets_on(host_named(machine))) socket->sever();
}

void Fabric::reset(std::string_view one, std::string_view other) {
  timeline_.record("reset", stable_hash(one), stable_hash(other));
  const Host& far_end = host_named(other);
  for (const auto& socket : sockets_on(host_named(one))) {
    if (&socket->remote().host == &far_end) socket->sever();
  }
}

Host& Fabric::add_host(const std::string& name) {
  return hosts_.emplace(name, Host{.name = name}).first->second;
}

Host* Fabric::find_host(std::string_view name) {
  const auto found = hosts_.find(name);
  return found == hosts_.end() ? nullptr : &found->second;
}

Link& Fabric::link(Host& from, Host& to) {
  const auto [entry, is_new] = links_.try_emplace({from.name, to.name}, seed_, from, to);
  if (is_new) {
    for (const Hindrance& hindrance : hindrances_) entry->second.hinder(hindrance);
  }
  return entry->second;
}

void Fabric::power_off(std::string_view machine) {
  Host& host = host_named(machine);
  host.powered = false;
  for (const auto& socket : sockets_on(host)) socket->vanish();
}

void Fabric::power_on(std::string_view machine) {
  Host& host = host_named(machine);
  if (std::exchange(host.powered, true)) return;
  for (const auto& socket : sockets_on(host)) socket->reappear();
  for (const auto& retry : std::exchange(host.when_powered, {})) retry();
}

std::pair<std::shared_ptr<Socket>, std::shared_ptr<Socket>> Fabric::join(Endpoint client,
                                                                         Endpoint server) {
  struct Ends {
    Ends(Fabric& fabric, Endpoint from, Endpoint to)
        : near(fabric.timeline_, fabric.link(from.host, to.host), from),
          far(fabric.timeline_, fabric.link(to.host, from.host), to) {}

    Socket near;
    Socket far;
  };
  const auto ends = std::make_shared<Ends>(*this, client, server);
  const std::shared_ptr<Socket> near{ends, &ends->near};
  const std::shared_ptr<Socket> far{ends, &ends->far};
  Socket::pair(near, far);

  if (sockets_.size() == sockets_.capacity()) {
    std::erase_if(sockets_, [](const auto& socket) { return socket.expired(); });
  }
  sockets_.insert(sockets_.end(), {near, far});
  return {near, far};
}

std::vector<std::shared_ptr<Socket>> Fabric::sockets_on(const Host& host) const {
  std::vector<std::shared_ptr<Socket>> found;
  for (const std::weak_ptr<Socket>& known : sockets_) {
    const auto socket = known.lock();
    if (socket && &socket->local().host == &host) found.push_back(socket);
  }
  return found;
}

Host& Fabric::host_named(std::string_view name) {
  Host* host = find_host(name);
  invariant(host != nullptr, "a fault names a machine that exists");
  return *host;
}

}  // namespace reprise::sim
