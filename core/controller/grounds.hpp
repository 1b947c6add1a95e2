#pragma once

#include "core/env/probes.hpp"
#include "core/env/random.hpp"
#include "core/env/safeguards.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// All that a decision goes by.
struct Grounds {
  const Image& image;
  const SettingValues& file;  // The controller's start-up settings.
  Safeguards safeguards;
  Random& random;
  Probes& probes;
};

}  // namespace reprise
