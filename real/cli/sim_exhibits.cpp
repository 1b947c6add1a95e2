#include "real/cli/sim_exhibits.hpp"

#include <filesystem>
#include <set>

#include "real/cli/output_files.hpp"
#include "real/cli/sim_request.hpp"
#include "real/cli/sim_workers.hpp"
#include "sim/report/html_report.hpp"
#include "sim/report/trace.hpp"

namespace reprise::cli {
namespace {

sim::Recording record_in_worker(const SimRunOptions& options, const sim::Run& run) {
  const std::string replay = replay_command(options, run.scenario.name, run.scenario.seed);
  return sim::record_run(forked_player(1), run, replay);
}

// Scenario files in two folders may have one name.
std::string unused_stem(const sim::Scenario& scenario, std::set<std::string>& used) {
  const std::string name = std::filesystem::path{scenario.name}.stem();
  std::string stem = fmt::format("{}-{}", name, scenario.seed);
  for (int copy = 2; !used.insert(stem).second; ++copy) {
    stem = fmt::format("{}-{}-{}", name, scenario.seed, copy);
  }
  return stem;
}

}  // namespace

Result<void> prepare_outputs(const SimRunOptions& options) {
  if (options.out) TRY(make_output_folder(*options.out));
  for (const auto& file : {options.junit, options.report, options.trace}) {
    if (file) TRY(check_writable(*file));
  }
  return {};
}

Result<void> exhibit_run(const SimRunOptions& options, const sim::Run& run) {
  if (!options.report && !options.trace) return {};
  const std::string trace = record_in_worker(options, run).trace;
  if (options.trace) TRY(write_output(*options.trace, trace));
  if (options.report) TRY(write_output(*options.report, sim::html_report_of(trace)));
  return {};
}

Result<void> exhibit_failures(const SimRunOptions& options, std::span<const sim::Run> failures) {
  if (!options.out) return {};
  std::set<std::string> used;
  for (const sim::Run& run : failures) {
    const std::string path = std::filesystem::path{*options.out} / unused_stem(run.scenario, used);
    const sim::Scenario expanded = sim::expand(run.scenario, run.scenario.seed);
    const sim::Recording recording = record_in_worker(options, run);
    TRY(write_output(path + ".toml", sim::write_scenario(expanded)));
    TRY(write_output(path + ".txt", recording.story));
    TRY(write_output(path + ".html", sim::html_report_of(recording.trace)));
  }
  return {};
}

}  // namespace reprise::cli
