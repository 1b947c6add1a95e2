#pragma once

#include <cstdint>
#include <string_view>

#include "core/env/clock.hpp"
#include "core/env/random.hpp"

namespace reprise::sim {

// Spreads every bit of its input over the whole result, and maps no two inputs to one.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// FNV-1a, because std::hash differs between libraries.
constexpr std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : text) hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3U;
  return hash;
}

// SplitMix64, keyed by a seed and a name. Each part of a world draws from a stream of its own, so
// that a change to one part disturbs the others as little as it can.
class RandomStream final : public Random {
 public:
  RandomStream(std::uint64_t seed, std::string_view name)
      : state_(scramble(scramble(seed) ^ stable_hash(name))) {}

  std::uint64_t next() override { return scramble(state_ += 0x9e3779b97f4a7c15U); }

  void secret_bytes(std::span<std::uint8_t> out) override {
    for (std::uint8_t& byte : out) byte = static_cast<std::uint8_t>(next());
  }

  // In [least, most].
  Duration duration(Duration least, Duration most) {
    return Duration{between(least.count(), most.count())};
  }

 private:
  std::uint64_t state_;
};

}  // namespace reprise::sim
