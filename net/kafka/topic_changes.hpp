// Rules that the requests which create, grow and delete topics have in common.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/base/result.hpp"
#include "core/controller/changes.hpp"

namespace reprise::kafka {

template <class Item>
struct Mention {
  const Item& item;
  // An error if the topic is named again, since we cannot know which mention is meant.
  Result<void> is_only_one;
};

// The first mention of each topic, in the request's order.
template <class Item>
std::vector<Mention<Item>> first_mentions(const std::vector<Item>& items, auto key_of) {
  std::vector<Mention<Item>> mentions;
  std::map<decltype(key_of(items.front())), std::size_t> places;
  for (const Item& item : items) {
    const auto [place, is_first] = places.emplace(key_of(item), mentions.size());
    if (is_first) {
      mentions.push_back({item});
    } else {
      mentions[place->second].is_only_one =
          Error{ErrorCode::invalid_request, "the topic is named twice"};
    }
  }
  return mentions;
}

template <class Item>
std::vector<Mention<Item>> first_mentions(const std::vector<Item>& items) {
  return first_mentions(items, [](const Item& item) { return std::string_view{item.name}; });
}

// A few bytes can ask for any number of partitions, so one request gets only as many as in Kafka.
inline Result<void> check_new_partitions(std::int64_t count) {
  constexpr std::int64_t most = 10'000;
  if (count <= most) return {};
  return fail(ErrorCode::policy_violation, "one request may add {} partitions, not {}", most,
              count);
}

constexpr Effect effect_of(bool validate_only) {
  return validate_only ? Effect::validate_only : Effect::apply;
}

}  // namespace reprise::kafka
