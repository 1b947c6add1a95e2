#pragma once

#include <cstdint>

#include "core/base/bytes.hpp"

namespace reprise {

// To checksum several pieces as one, pass each the result for the pieces before it.
std::uint32_t crc32c(ByteView bytes, std::uint32_t so_far = 0);

}  // namespace reprise
