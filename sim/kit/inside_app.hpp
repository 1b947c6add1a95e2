#pragma once

#include <exception>

#include <reprise/cluster.hpp>

#include "sim/cluster/cluster.hpp"

namespace reprise::testkit {

// The settings with which any client in the world finds the brokers.
Properties client_defaults(const sim::Cluster& cluster);

// An Actor's part: runs the program until it returns, and again after each std::exception. Anything
// else that it throws, such as a failed assertion of RapidCheck's, is left in `stray`.
void play_program(const Env& env, sim::Actor& self, int index, sim::Cluster& cluster,
                  const Program& program, std::exception_ptr& stray);

}  // namespace reprise::testkit
