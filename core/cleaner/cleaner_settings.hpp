#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct CleanerSettings {
  bool enabled = false;
  std::chrono::milliseconds backoff{};
  std::int64_t key_map_bytes = 0;
  std::optional<std::int64_t> bytes_per_second;  // Empty: no limit.
};

std::span<const Declared<CleanerSettings>> declared_cleaner_settings();

}  // namespace reprise
