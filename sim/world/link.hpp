#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/world/hindrance.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

class Port;
class ProcessNetwork;

// A machine, as the network sees it.
struct Host {
  std::string name;
  bool powered = true;
  // Unlike TCP: when it closes a connection, what the peer has not yet read never arrives.
  bool recalls_unread = false;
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

// What tells the packets of one connection from the others on its link.
struct Flow {
  std::uint16_t from_port = 0;
  std::uint16_t to_port = 0;

  Flow reversed() const { return {to_port, from_port}; }
};

// The way from one host to another. The way back is a link of its own.
class Link {
 public:
  Link(std::uint64_t seed, const Host& from, const Host& to);

  // How long the next packet takes.
  Duration draw_delay(Flow flow);
  bool is_cut(Flow flow) const;
  RandomStream& random() { return random_; }
  std::uint64_t id() const { return id_; }

  void stall_until(Duration time);
  // Nothing arrives before then.
  Duration stalled_until() const;

  // How many bytes may leave now, and that so many have. After that a narrow link is busy a while.
  std::uint64_t allowance(Flow flow, Duration now) const;
  void spend(Flow flow, Duration now, std::uint64_t bytes);
  Duration busy_until() const { return busy_until_; }

  // Takes it on, if it concerns this link. It must stay where it is until it is cleared.
  void hinder(const Hindrance& hindrance);
  void clear(const Hindrance& hindrance);
  bool hinders_all_flows() const;

 private:
  struct Rule {
    const Hindrance* hindrance;
    bool on_way_back;

    bool applies_to(Flow flow) const;
  };

  std::optional<std::int64_t> bandwidth(Flow flow) const;

  const Host& from_;
  const Host& to_;
  std::uint64_t id_;
  RandomStream random_;
  Duration latency_;
  Duration stalled_until_{};
  Duration busy_until_{};
  std::vector<Rule> rules_;
};

}  // namespace reprise::sim
