#pragma once

#include <string>
#include <string_view>

#include "sim/shrink/shrinker.hpp"

namespace reprise::sim {

// "4 faults, 3 nodes, 2 clients, 12s"
std::string size_of(const Plan& plan);

struct WriteUp {
  std::string file;  // The scenario, with its story in comments.
  std::string headline;
  std::vector<std::string> story;
};

// Plays it once more. `preface` is the first lines of the comment at the top.
WriteUp write_up(const Player& player, const Shrunk& shrunk, std::vector<std::string> preface);

}  // namespace reprise::sim
