#pragma once

#include <span>

namespace reprise::fuzz {

// Makes a batch's length and checksum fit its bytes, or no mutation would get past them.
void mend_batch(std::span<char> batch);

}  // namespace reprise::fuzz
