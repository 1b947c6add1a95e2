#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/world/link.hpp"
#include "sim/world/remedy.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

class Socket;

// The network between the machines of a world, which it knows by name. On each of them
// "localhost", "127.0.0.1" and "::1" mean that machine.
class Fabric {
 public:
  Fabric(Timeline& timeline, std::uint64_t seed) : timeline_(timeline), seed_(seed) {}

  Remedy hinder(Hindrance hindrance);
  // Whether nothing hinders them either way, unless it is on one port alone.
  bool is_clear(std::string_view one, std::string_view other);

  // For so long nothing arrives, either way, and no connection is made. Nothing is lost.
  void stall(std::string_view machine, Duration duration);
  void stall(std::string_view one, std::string_view other, Duration duration);

  // Both ends of each connection fail at once, and what was on its way is lost.
  void reset(std::string_view machine);
  void reset(std::string_view one, std::string_view other);

  // The rest is for machines and their processes.

  Host& add_host(const std::string& name);
  Host* find_host(std::string_view name);
  Link& link(Host& from, Host& to);

  void power_off(std::string_view machine);
  void power_on(std::string_view machine);

  // Connects two sockets, and returns them in that order.
  std::pair<std::shared_ptr<Socket>, std::shared_ptr<Socket>> join(Endpoint client,
                                                                   Endpoint server);
  // Oldest first.
  std::vector<std::shared_ptr<Socket>> sockets_on(const Host& host) const;

 private:
  Host& host_named(std::string_view name);

  Timeline& timeline_;
  std::uint64_t seed_;
  std::map<std::string, Host, std::less<>> hosts_;
  std::map<std::pair<std::string_view, std::string_view>, Link> links_;
  std::list<Hindrance> hindrances_;
  std::vector<std::weak_ptr<Socket>> sockets_;
};

}  // namespace reprise::sim
