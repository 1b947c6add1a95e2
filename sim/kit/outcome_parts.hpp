#pragma once

#include <vector>

#include <reprise/cluster.hpp>

#include "sim/report/trace.hpp"

namespace reprise::testkit::inline v1 {

struct Outcome::Parts {
  Plan plan;
  bool was_steered = false;  // By the test's body, so that the Plan alone does not repeat it.
  sim::RunResult result;
  std::vector<sim::KeptLogLine> log;
};

}  // namespace reprise::testkit::inline v1
