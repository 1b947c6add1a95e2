#pragma once

#include <functional>

namespace reprise::sim {

// Ends the fault that returned it, and leaves in force any others that overlap it. Call it once at
// most, while the world is there.
using Remedy = std::function<void()>;

}  // namespace reprise::sim
