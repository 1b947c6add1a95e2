// From a run that shows an anomaly to the smallest scenario that can be found to show it too.
#pragma once

#include <functional>

#include "sim/scenario/player.hpp"

namespace reprise::sim {

struct Shrunk {
  // It has no [chaos], and shows the anomaly under its own seed. It has `expect` if the anomaly was
  // expected, and [proves] if a safeguard was off.
  Run run;
  AnomalyKind anomaly{};
  Plan original;
  std::int64_t runs = 0;
};

struct ShrinkOptions {
  Player player = play_here;
  // Asked after every run, with the best so far.
  std::function<bool(const Shrunk&)> may_go_on;
  std::optional<AnomalyKind> anomaly;  // The one to keep. Empty: the gravest.
  // Any change to a plan shifts the timing of its run, so a step is tried under so many seeds.
  std::int64_t most_seeds = 16;
  bool keeps_settings = false;  // And the nodes that their replicas need.
};

// An error if the run shows no anomaly, or not the one asked for.
Result<Shrunk> shrink(const Run& failing, const ShrinkOptions& options = {});

}  // namespace reprise::sim
