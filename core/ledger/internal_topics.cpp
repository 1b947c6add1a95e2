#include "core/ledger/internal_topics.hpp"

#include <bit>
#include <cstdlib>
#include <limits>

namespace reprise {
namespace {

// Takes one character of UTF-8 from the front. A byte that begins none stands for itself.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) {
    text.remove_prefix(1);
    return lead;
  }
  char32_t character = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) character = character << 6U | (byte & 0x3FU);
  text.remove_prefix(size);
  return character;
}

// As Java hashes a string: over its UTF-16 code units.
std::int32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  const auto add = [&](char32_t unit) { hash = 31 * hash + unit; };
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character < 0x10000) {
      add(character);
    } else {
      add(0xD800 + ((character - 0x10000) >> 10U));
      add(0xDC00 + (character & 0x3FFU));
    }
  }
  return static_cast<std::int32_t>(hash);
}

}  // namespace

std::int32_t partition_for_key(std::string_view key, std::size_t partitions) {
  const std::int32_t hash = java_hash(key);
  if (hash == std::numeric_limits<std::int32_t>::min()) return 0;
  return std::abs(hash) % static_cast<std::int32_t>(partitions);
}

Result<const BrokerImage*> coordinator_of(const Image& image, std::string_view topic,
                                          std::string_view key) {
  const TopicImage* found = image.topic(topic);
  if (found == nullptr) {
    return fail(ErrorCode::coordinator_not_available, "{} is not made yet", topic);
  }
  const std::int32_t index = partition_for_key(key, found->partitions.size());
  const BrokerImage* leader = image.broker(found->partition(index)->leader);
  if (leader != nullptr && leader->is_live()) return leader;
  return fail(ErrorCode::coordinator_not_available, "{}-{} has no leader", topic, index);
}

}  // namespace reprise
