#include "core/base/crc32c.hpp"

#include <limits>

#include <isa-l/crc.h>

namespace reprise {

std::uint32_t crc32c(ByteView bytes, std::uint32_t so_far) {
  if (bytes.empty()) return so_far;
  invariant(bytes.size() <= std::numeric_limits<int>::max(), "one piece is less than 2 GiB");
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~so_far);
}

}  // namespace reprise
