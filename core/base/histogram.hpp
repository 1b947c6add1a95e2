#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace reprise {

// How often something took how long.
struct Histogram {
  static constexpr std::array<std::int64_t, 16> bounds_in_microseconds{
      100,    250,     500,     1'000,   2'500,     5'000,     10'000,     25'000,
      50'000, 100'000, 250'000, 500'000, 1'000'000, 2'500'000, 10'000'000, 30'000'000};

  // Each counts what is above the bound before its own. The last has no bound.
  std::array<std::int64_t, bounds_in_microseconds.size() + 1> counts{};
  std::chrono::microseconds sum{0};

  void add(std::chrono::nanoseconds took) {
    const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(took);
    std::size_t bucket = 0;
    for (const std::int64_t bound : bounds_in_microseconds) {
      if (microseconds.count() <= bound) break;
      ++bucket;
    }
    ++counts[bucket];
    sum += microseconds;
  }
};

}  // namespace reprise
