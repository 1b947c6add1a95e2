// A sync that fails may leave pages in the cache that are marked clean and never reached the disk.
// A second sync then succeeds without them, and a read still shows them.
#pragma once

#include "core/env/env.hpp"

namespace reprise {

// Whoever is told of a failure must not sync that file again.
Result<void> sync_file(const Env& env, File& file);

// For a file that an earlier process was writing: from here on, what a read shows is on the disk,
// or will be after the next sync.
Result<void> distrust_cache(const Env& env, File& file);

}  // namespace reprise
