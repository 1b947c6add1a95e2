#pragma once

#include <span>
#include <string>
#include <string_view>

namespace reprise {

// "; did you mean NAME?" with the known name that is fewest edits from `unknown`, to end a message
// with. Empty if none is close enough to have been meant.
std::string suggest_nearest_name(std::string_view unknown, std::span<const std::string_view> known);

}  // namespace reprise
