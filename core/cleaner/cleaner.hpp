#pragma once

#include "core/cleaner/cleaner_settings.hpp"
#include "core/replica/replication.hpp"

namespace reprise {

// Compacts one broker's replicas in the background, for as long as it lives.
class Cleaner {
 public:
  Cleaner(const Env& env, Replication& replication, const CleanerSettings& settings);
};

}  // namespace reprise
