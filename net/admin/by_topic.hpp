#pragma once

#include <string>
#include <vector>

namespace reprise::admin {

// A request lists partitions under their topics. This is where the next one goes, for a caller
// that adds them topic by topic.
template <class Topic>
auto& partitions_of(std::vector<Topic>& topics, const std::string& name) {
  if (topics.empty() || topics.back().name != name) topics.push_back({.name = name});
  return topics.back().partitions;
}

}  // namespace reprise::admin
