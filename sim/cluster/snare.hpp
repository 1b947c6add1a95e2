#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/cluster/plan.hpp"
#include "sim/world/hindrance.hpp"

namespace reprise::sim {

// Lies in wait at some nodes for certain requests, or for their responses.
struct Snare {
  FaultKind kind = FaultKind::drop_request;
  std::string api;  // Empty for any.
  Machines senders{.all_but = true};
  std::optional<std::int64_t> catches_left;  // Empty: no end of them.

  // For delay-request.
  Duration delay{};
  Duration latest_release = Duration::max();  // In the world's time.
  bool hangs_up = false;

  // Called from the midst of the node.
  std::function<void(std::string_view api, const std::string& sender, const std::string& node)>
      on_catch;
};

// One that is laid at several nodes counts its catches at all of them together.
using Snares = std::list<std::shared_ptr<Snare>>;

}  // namespace reprise::sim
