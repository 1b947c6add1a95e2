// A fuzzer whose seeds are all turned away at the door would find nothing, and say nothing.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

class Fuzzer : public testing::TestWithParam<std::string_view> {};

TEST_P(Fuzzer, GetsAllTheWayWithItsSeeds) {
  const Target& target = *find_target(GetParam());
  const Seeds seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  for (std::size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(target.take(seeds[i])) << "seed " << i;
}

std::vector<std::string_view> target_names() {
  std::vector<std::string_view> names;
  for (const Target& target : all_targets()) names.push_back(target.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(All, Fuzzer, testing::ValuesIn(target_names()),
                         [](const auto& one) { return std::string{one.param}; });

}  // namespace
}  // namespace reprise::fuzz
