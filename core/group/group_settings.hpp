#pragma once

#include <span>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct GroupSettings {};

std::span<const Declared<GroupSettings>> declared_group_settings();

}  // namespace reprise
