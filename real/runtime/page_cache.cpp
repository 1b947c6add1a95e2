#include "real/runtime/page_cache.hpp"

#include <algorithm>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "real/runtime/descriptor.hpp"

namespace reprise::real {
namespace {

struct Pages {
  std::uint64_t position;
  std::uint64_t size;
  std::uint64_t count;
};

Pages pages_around(std::uint64_t position, std::size_t size) {
  const auto page_size = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  const std::uint64_t first = position / page_size;
  const std::uint64_t count = (position + size + page_size - 1) / page_size - first;
  return {first * page_size, count * page_size, count};
}

}  // namespace

bool cachestat_finds_all(int descriptor, std::uint64_t position, std::size_t size) {
  // Debian 12's headers are older than the call.
  constexpr long cachestat_call = 451;
  struct Range {
    std::uint64_t position, size;
  };
  struct Counts {
    std::uint64_t cached, dirty, in_writeback, evicted, recently_evicted;
  };
  const Pages pages = pages_around(position, size);
  const Range range{pages.position, pages.size};
  Counts counts{};
  if (::syscall(cachestat_call, descriptor, &range, &counts, 0) < 0) return false;
  return counts.cached >= pages.count;
}

bool mincore_finds_all(int descriptor, std::uint64_t position, std::size_t size) {
  const Pages pages = pages_around(position, size);
  std::vector<unsigned char> states(pages.count);
  void* mapping = ::mmap(nullptr, pages.size, PROT_READ, MAP_SHARED, descriptor,
                         static_cast<off_t>(pages.position));
  if (mapping == MAP_FAILED) return false;
  const bool answered = ::mincore(mapping, pages.size, states.data()) == 0;
  ::munmap(mapping, pages.size);
  return answered && std::ranges::all_of(states, [](unsigned state) { return (state & 1U) != 0; });
}

void bring_into_cache(int descriptor, std::uint64_t position, std::size_t size) {
  static const Descriptor nowhere{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
  auto next = static_cast<off_t>(position);
  for (ssize_t count = 1; count > 0 && size > 0; size -= std::max<ssize_t>(count, 0)) {
    count = uninterrupted([&] { return ::sendfile(nowhere.get(), descriptor, &next, size); });
  }
}

}  // namespace reprise::real
