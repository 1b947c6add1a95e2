#include "real/runtime/descriptor_budget.hpp"

#include <algorithm>

#include <sys/resource.h>

namespace reprise::real {

DescriptorBudget claim_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  const std::size_t all =
      ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur;
  // For listeners, directories, lookups, and files that only a range or a worker still holds.
  const std::size_t spare = std::min(all / 2, std::max<std::size_t>(all / 16, 64));
  const std::size_t files = all / 4;
  return {files, all - files - spare};
}

}  // namespace reprise::real
