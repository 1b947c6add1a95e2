#pragma once

#include "core/env/env.hpp"

namespace reprise {

// A read that keeps failing for a second has met a bad sector, which is damage like a bad checksum:
// corrupt_message. Should the whole disk have failed instead, no harm follows, because nothing is
// dropped as damaged before the disk has taken a write.
Result<Bytes> read_file(const Env& env, File& file, std::uint64_t position, std::size_t size);

}  // namespace reprise
