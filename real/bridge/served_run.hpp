// A simulated cluster behind real sockets, at the pace of the wall clock.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "real/bridge/process_tree.hpp"
#include "sim/scenario/player.hpp"

namespace reprise::bridge {

struct Endpoints {
  std::string bootstrap_servers;
  std::string http;
};

struct ServeOptions {
  // Of the first broker. The other brokers' follow, and then HTTP's. With 0, each is any free one.
  std::uint16_t port = 0;
  // Without one, the run goes on until SIGTERM or SIGINT.
  std::optional<Command> command;
  std::function<void(const Endpoints&)> on_ready;
};

// The run's scenario was read for an outside app. An error if a port is taken.
Result<sim::RunResult> serve_run(const sim::Run& run, const ServeOptions& options);

}  // namespace reprise::bridge
