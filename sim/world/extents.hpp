#pragma once

#include <cstdint>
#include <map>

#include "core/base/bytes.hpp"

namespace reprise::sim {

// The content of a file, as the buffers that were written to it. Writing copies no bytes, and what
// was never written reads as zeros and costs nothing.
class Extents {
 public:
  std::uint64_t size() const { return size_; }

  // Returns fewer bytes only at the end.
  Bytes read(std::uint64_t position, std::uint64_t count) const;
  void write(std::uint64_t position, Bytes bytes);
  void resize(std::uint64_t size);

 private:
  using Map = std::map<std::uint64_t, Bytes>;

  // Makes sure that no extent spans the position. Returns the first at or after it.
  Map::iterator split_at(std::uint64_t position);

  Map extents_;
  std::uint64_t size_ = 0;
};

}  // namespace reprise::sim
