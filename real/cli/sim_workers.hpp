#pragma once

#include <cstddef>

#include "sim/scenario/player.hpp"

namespace reprise::cli {

// Plays in child processes, `workers` runs at a time. A run that crashes or never ends fails with
// an `assertion`, and the others go on. Throws std::system_error if no worker can be started.
sim::Player forked_player(std::size_t workers);

}  // namespace reprise::cli
