#pragma once

#include <memory>

#include <reprise/cluster.hpp>

#include "core/env/env.hpp"

namespace reprise::testkit {

// On the disk of the Env's machine. They belong to its tasks.
std::unique_ptr<Files> simulated_files(const Env& env);

}  // namespace reprise::testkit
