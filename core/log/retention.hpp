#pragma once

#include <chrono>

#include "core/log/log.hpp"

namespace reprise {

// Negative: no limit.
struct Retention {
  std::chrono::milliseconds age{-1};
  std::int64_t bytes = -1;
};

// Where the log may start once it has let go of its oldest segments: those whose newest record is
// past the age, and those without which it still has the bytes. Never above `limit`.
Offset retention_point(const Segments& segments, Retention retention, Timestamp now, Offset limit);

}  // namespace reprise
