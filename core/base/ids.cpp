#include "core/base/ids.hpp"

#include <string_view>

namespace reprise {

std::string to_string(const Uuid& uuid) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  unsigned bits = 0;
  int waiting = 0;
  for (const std::uint8_t byte : uuid.bytes) {
    bits = (bits << 8U) | byte;
    for (waiting += 8; waiting >= 6; waiting -= 6) text += digits[(bits >> (waiting - 6)) % 64];
  }
  return text + digits[(bits << (6 - waiting)) % 64];
}

std::string to_string(const TopicPartition& name) {
  return fmt::format("{}-{}", name.topic, name.partition);
}

}  // namespace reprise
