#pragma once

#include <cstdint>
#include <span>

#include "core/base/ids.hpp"

namespace reprise {

// The standard distributions differ between libraries, so a seed would too. These do not.
class Random {
 public:
  virtual ~Random() = default;

  virtual std::uint64_t next() = 0;
  // Unguessable in the real world.
  virtual void secret_bytes(std::span<std::uint8_t> out) = 0;

  // In [0, bound).
  std::uint64_t below(std::uint64_t bound);
  // In [least, most].
  std::int64_t between(std::int64_t least, std::int64_t most);
  bool one_in(std::uint64_t tries) { return below(tries) == 0; }
  Uuid uuid();
};

}  // namespace reprise
