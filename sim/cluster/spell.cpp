#include "sim/cluster/spell.hpp"

#include <utility>

#include <fmt/core.h>

#include "sim/cluster/cluster.hpp"

namespace reprise::sim {

Remedy all_of(Cluster& cluster, std::vector<Remedy> remedies, std::string sentence) {
  return [&cluster, remedies = std::move(remedies), sentence = std::move(sentence)] {
    if (!sentence.empty()) cluster.note(sentence, Event::Role::remedy);
    for (const Remedy& remedy : remedies) remedy();
  };
}

std::string names_of(const Actors& actors) {
  std::string names;
  for (const Actor* actor : actors) {
    if (!names.empty()) names += actor == actors.back() ? " and " : ", ";
    names += actor->name();
  }
  return names;
}

std::string in_words(Duration duration) {
  const double seconds = std::chrono::duration<double>{duration}.count();
  return seconds < 1 ? fmt::format("{:.4g}ms", seconds * 1000) : fmt::format("{:.6g}s", seconds);
}

}  // namespace reprise::sim
