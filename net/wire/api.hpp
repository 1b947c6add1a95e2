// What every message description needs. Each API has a header of its own, in which the request and
// the response list their fields once for all versions (see core/base/fields.hpp). A field that a
// version lacks keeps its default.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/fields.hpp"
#include "core/base/ids.hpp"

namespace reprise::wire {

struct Api {
  std::int16_t key = 0;
  std::string_view name;
  Versions versions;
  Version flexible_from = 0;

  constexpr Encoding encoding(Version version) const { return {version, version >= flexible_from}; }
};

enum class Isolation : std::int8_t { read_uncommitted = 0, read_committed = 1 };

// In place of a set of authorized operations that nobody asked for.
constexpr std::int32_t operations_omitted = std::numeric_limits<std::int32_t>::min();

}  // namespace reprise::wire
