#include "real/runtime/descriptor_budget.hpp"

#include <algorithm>

#include <sys/resource.h>

namespace reprise::real {

std::size_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return descriptor_limit();
}

DescriptorBudget share_descriptors(std::size_t all) {
  // For listeners, directories, lookups, and files that only a range or a worker still holds.
  const std::size_t spare = std::min(all / 2, std::max<std::size_t>(all / 16, 64));
  const std::size_t files = all / 4;
  return {files, all - files - spare};
}

}  // namespace reprise::real
