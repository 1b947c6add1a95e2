#pragma once

#include <cstddef>

namespace reprise::real {

struct DescriptorBudget {
  std::size_t files;
  std::size_t connections;
};

// Raises the process's limit on open files as far as it may, and shares it out.
DescriptorBudget claim_descriptors();

}  // namespace reprise::real
