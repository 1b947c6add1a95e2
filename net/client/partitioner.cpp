#include "net/client/partitioner.hpp"

namespace reprise::client {
namespace {

// Of up to four bytes.
std::uint32_t little_endian_word(ByteView bytes) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word |= std::uint32_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  }
  return word;
}

}  // namespace

std::uint32_t murmur2(ByteView bytes) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t mix = 0x5bd1e995;

  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const std::uint32_t word = little_endian_word(bytes.substr(0, 4)) * mix;
    hash = (hash * mix) ^ ((word ^ (word >> 24U)) * mix);
  }
  if (!bytes.empty()) hash = (hash ^ little_endian_word(bytes)) * mix;
  hash = (hash ^ (hash >> 13U)) * mix;
  return hash ^ (hash >> 15U);
}

std::int32_t partition_of(ByteView key, std::int32_t partitions) {
  return static_cast<std::int32_t>(murmur2(key) & 0x7fffffffU) % partitions;
}

}  // namespace reprise::client
