// What `sim run` leaves in files for --out, --report and --trace. Each run is played once more for
// them, with its log kept, so that a sweep pays only for the runs that it shows.
#pragma once

#include <span>

#include "real/cli/sim_commands.hpp"
#include "sim/scenario/player.hpp"

namespace reprise::cli {

Result<void> prepare_outputs(const SimRunOptions& options);

// For --report and --trace.
Result<void> exhibit_run(const SimRunOptions& options, const sim::Run& run);
// For --out: of each, the scenario with its faults written out, the story and the page.
Result<void> exhibit_failures(const SimRunOptions& options, std::span<const sim::Run> failures);

}  // namespace reprise::cli
