#pragma once

#include <cstddef>

namespace reprise::real {

struct DescriptorBudget {
  std::size_t files;
  std::size_t connections;
};

std::size_t descriptor_limit();
// As far as it will go. Returns the new limit.
std::size_t raise_descriptor_limit();
DescriptorBudget share_descriptors(std::size_t all);

}  // namespace reprise::real
