#pragma once

#include <cstdint>
#include <map>

namespace reprise {

// A set of positions in a file. It forgets its lowest ranges rather than grow without bound.
class ByteRanges {
 public:
  // Both from `begin` up to, and without, `end`.
  bool covers(std::uint64_t begin, std::uint64_t end) const;
  void add(std::uint64_t begin, std::uint64_t end);

 private:
  // By their beginnings. No two touch.
  std::map<std::uint64_t, std::uint64_t> ends_;
};

}  // namespace reprise
