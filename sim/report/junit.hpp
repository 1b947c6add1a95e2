// Results, for the test page of a CI system.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/scenario/runner.hpp"

namespace reprise::sim {

// The scenario is its class, and the seed its name.
std::string junit_case(const RunResult& result, std::string_view replay_command, Duration took);

struct JunitSuite {
  std::int64_t runs = 0;
  std::int64_t failures = 0;
  Duration took{};
  std::string cases;
};

std::string junit_document(const JunitSuite& suite);

}  // namespace reprise::sim
