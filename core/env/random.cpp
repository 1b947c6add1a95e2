#include "core/env/random.hpp"

#include "core/base/invariant.hpp"

namespace reprise {

std::uint64_t Random::below(std::uint64_t bound) {
  invariant(bound > 0, "there is a number to draw");
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64U);
}

std::int64_t Random::between(std::int64_t least, std::int64_t most) {
  invariant(least <= most, "there is a number to draw");
  return least + static_cast<std::int64_t>(below(static_cast<std::uint64_t>(most - least) + 1));
}

Uuid Random::uuid() {
  Uuid uuid;
  // On a command line, an id that starts with a dash would be taken for a flag.
  do {
    secret_bytes(uuid.bytes);
  } while (!uuid.known() || to_string(uuid).starts_with('-'));
  return uuid;
}

}  // namespace reprise
