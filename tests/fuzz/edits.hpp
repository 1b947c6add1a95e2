// Some targets have a sound original, in many parts. Their input is a list of edits to it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace reprise::fuzz {

struct Edit {
  enum class Kind : std::uint8_t { set, flip, fill, greatest, insert, erase, cut, drop, count };

  std::size_t part = 0;
  std::size_t position = 0;  // It wraps around.
  Kind kind = Kind::set;
  char value = 0;

  // To drop the part is up to the caller.
  void apply(std::string& content) const;
};

std::vector<Edit> edits_in(ByteView input);

}  // namespace reprise::fuzz
