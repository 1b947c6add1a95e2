// Puts what happens in a cluster into the sentences of a story.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/metadata/image.hpp"
#include "sim/check/history.hpp"

namespace reprise::sim {

// What the controller has decided between two images.
std::vector<Event> narrate_changes(Time now, const Image& before, const Image& after);

// Nothing for what is routine. `end` is where the log ended before.
std::optional<std::string> narrate_fact(const std::string& node, const std::string& log,
                                        const Fact& fact, Offset end);

}  // namespace reprise::sim
