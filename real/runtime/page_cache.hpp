// Two ways to ask whether all of a file's range is in the page cache. Neither waits for the device,
// and each says no where the kernel will not tell.
#pragma once

#include <cstddef>
#include <cstdint>

namespace reprise::real {

// One system call, from Linux 6.5 on.
bool cachestat_finds_all(int descriptor, std::uint64_t position, std::size_t size);
// Three system calls, anywhere.
bool mincore_finds_all(int descriptor, std::uint64_t position, std::size_t size);

}  // namespace reprise::real
