#pragma once

#include <span>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct CleanerSettings {};

std::span<const Declared<CleanerSettings>> declared_cleaner_settings();

}  // namespace reprise
