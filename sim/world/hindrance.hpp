#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "core/env/clock.hpp"

namespace reprise::sim {

// The machines with these names; or all but those, including any that are made later.
struct Machines {
  std::set<std::string> names;
  bool all_but = false;

  bool contains(const std::string& name) const { return names.contains(name) != all_but; }
  Machines others() const { return {names, !all_but}; }
};

// What befalls the packets between some machines and others, like a rule of a firewall or of a
// traffic shaper. It never touches what a machine sends to itself.
struct Hindrance {
  Machines from;
  Machines to;
  bool one_way = false;
  std::optional<std::uint16_t> port;  // Only of the connections with this port of `to`.

  // Packets are lost, so TCP sends them again, ever less often, and at last gives up.
  bool cuts = false;
  Duration delay{};
  std::optional<std::int64_t> bandwidth;  // Bytes a second, from one machine to another.
};

}  // namespace reprise::sim
