#pragma once

#include "core/env/clock.hpp"
#include "core/env/disk.hpp"
#include "core/env/logger.hpp"
#include "core/env/network.hpp"
#include "core/env/probes.hpp"
#include "core/env/random.hpp"
#include "core/env/safeguards.hpp"
#include "core/env/tasks.hpp"
#include "core/env/workers.hpp"

namespace reprise {

// All that one process knows of its world. It outlives the process's tasks.
struct Env {
  Clock& clock;
  Disk& disk;
  Network& network;
  Random& random;
  Tasks& tasks;
  Workers& workers;
  Logger& log;
  Probes& probes;
  const Safeguards safeguards;
};

}  // namespace reprise
