#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "sim/world/fabric.hpp"
#include "sim/world/options.hpp"
#include "sim/world/seeded_probes.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

// Why a world cannot go on. After a failed invariant its tasks are abandoned, not unwound.
struct Failure : std::runtime_error {
  enum class Kind { invariant, deadlock, livelock };

  Failure(Kind of_kind, const std::string& what) : std::runtime_error(what), kind(of_kind) {}

  Kind kind;
};

// What all the machines of a World share.
struct Universe {
  explicit Universe(WorldOptions chosen) : options(std::move(chosen)) {}

  // Only the first failure is kept.
  void fail(Failure::Kind kind, std::string_view what);

  const WorldOptions options;
  Timeline timeline;
  Fabric fabric{timeline, options.seed};
  SeededProbes probes{options.seed, options.rare_turns};

  std::optional<Failure> failure;
  bool abandoned = false;
  bool in_task = false;
};

}  // namespace reprise::sim
