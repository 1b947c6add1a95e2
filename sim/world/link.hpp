#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/world/random_stream.hpp"

namespace reprise::sim {

class Port;
class ProcessNetwork;

// A machine, as the network sees it.
struct Host {
  std::string name;
  bool powered = true;
  Duration stalled_until{};
  std::map<std::uint16_t, Port*> ports;
  std::uint16_t ports_picked = 0;
  std::vector<std::function<void()>> when_powered;
};

// One end of a connection.
struct Endpoint {
  Host& host;
  std::uint16_t port;
  const ProcessNetwork* owner;
};

// The way from one host to another. The way back is a link of its own.
class Link {
 public:
  Link(std::uint64_t seed, const Host& from, const Host& to);

  // How long the next packet takes.
  Duration draw_delay();
  RandomStream& random() { return random_; }
  std::uint64_t id() const { return id_; }

  void stall_until(Duration time);
  // Nothing arrives before then.
  Duration stalled_until() const;

 private:
  const Host& from_;
  const Host& to_;
  std::uint64_t id_;
  RandomStream random_;
  Duration latency_;
  Duration stalled_until_{};
};

}  // namespace reprise::sim
