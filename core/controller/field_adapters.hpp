// Fields of kinds that Kafka's encoding lacks. Like fields() itself, each serves both directions,
// and changes nothing when it encodes.
#pragma once

#include <optional>
#include <vector>

namespace reprise {

template <class Number>
void optional_number_field(auto& f, std::optional<Number>& number) {
  bool is_given = number.has_value();
  f(is_given);
  if (!is_given) return;
  if (!number) number.emplace();
  f(*number);
}

template <class Key, class Value>
struct MapEntry {
  Key key;
  Value value;

  void fields(auto& f) {
    f(key);
    f(value);
  }
};

template <class Map>
void map_field(auto& f, Map& map) {
  std::vector<MapEntry<typename Map::key_type, typename Map::mapped_type>> entries;
  entries.reserve(map.size());
  for (const auto& [key, value] : map) entries.push_back({key, value});
  f(entries);
  if (!map.empty()) return;
  for (const auto& [key, value] : entries) map.emplace(key, value);
}

}  // namespace reprise
