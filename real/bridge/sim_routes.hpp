// /api/v1/sim/: a test's own hand on the cluster. docs/testing-your-app.md has the routes.
#pragma once

#include "net/http/server.hpp"
#include "sim/cluster/stage.hpp"
#include "sim/scenario/scenario.hpp"

namespace reprise::bridge {

// From a real task, which waits until the world has taken the request in.
http::Response answer_sim_route(const Env& env, const http::Request& request, sim::Stage& stage,
                                const sim::Scenario& scenario);

}  // namespace reprise::bridge
