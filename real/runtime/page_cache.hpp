// Whether a file's range is in the page cache, and getting it there.
#pragma once

#include <cstddef>
#include <cstdint>

namespace reprise::real {

// Neither of these waits for the device, and each says no where the kernel will not tell. The first
// is one system call, from Linux 6.5 on.
bool cachestat_finds_all(int descriptor, std::uint64_t position, std::size_t size);
// Three system calls, anywhere.
bool mincore_finds_all(int descriptor, std::uint64_t position, std::size_t size);

// Waits for the device, but copies nothing. Errors are left for whoever reads the range next.
void bring_into_cache(int descriptor, std::uint64_t position, std::size_t size);

}  // namespace reprise::real
