#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/core.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "real/cli/exit_status.hpp"
#include "real/cli/sim_request.hpp"
#include "real/cli/sim_workers.hpp"
#include "sim/check/log_view.hpp"
#include "sim/scenario/report.hpp"

namespace reprise::cli {
namespace {

class SimSession {
 public:
  SimSession(const SimRunOptions& options, const SimRequest& request)
      : options_(options), request_(request) {}

  // Returns whether every run passed.
  Result<bool> run() {
    TRY(run_sweep(
        {.workers = request_.jobs,
         .cpu_limit = cpu_limit(),
         .next_job = [this] { return next_job(); },
         .play = [this](const SimJob& job) { return play(job); },
         .explain_death = [this](const SimJob& job,
                                 const std::string& cause) { return explain_death(job, cause); },
         .publish = [this](const SimVerdict& verdict) { publish(verdict); }}));
    clear_progress();
    if (request_.is_sweep()) {
      fmt::print(options_.json ? stderr : stdout, "{}\n", tally());
    }
    return failed_ == 0;
  }

 private:
  Duration elapsed() const { return std::chrono::steady_clock::now() - began_; }

  std::string tally() const {
    return fmt::format("{}: {} passed, {} failed, in {:.1f}s", sim::count_of(runs_, "run"),
                       runs_ - failed_, failed_, std::chrono::duration<double>{elapsed()}.count());
  }

  // Far more than a run needs, so that it ends only a loop that never waits.
  std::chrono::seconds cpu_limit() const {
    Duration longest{};
    for (const auto& scenario : request_.scenarios) {
      longest = std::max(longest, scenario.plan.duration);
    }
    return std::chrono::ceil<std::chrono::seconds>(longest + std::chrono::minutes{5});
  }

  // Seed by seed, and each scenario in turn. Every scenario gets its first, however short the time.
  std::optional<SimJob> next_job() {
    const std::uint64_t round = jobs_ / request_.scenarios.size();
    const std::size_t index = jobs_ % request_.scenarios.size();
    const bool is_late = request_.time_limit && elapsed() >= *request_.time_limit;
    if (round > request_.further_seeds || (round > 0 && is_late)) return std::nullopt;
    ++jobs_;
    return SimJob{index, request_.first_seed.value_or(request_.scenarios[index].seed) + round};
  }

  SimVerdict play(const SimJob& job) const {
    sim::TrialOptions trial{.seed = job.seed, .safeguards = request_.safeguards};
    if (options_.logs) {
      trial.log = [](const sim::LogLine& line) { fmt::print(stderr, "{}\n", to_string(line)); };
    }
    return judge(sim::run_scenario(request_.scenarios[job.scenario], trial));
  }

  SimVerdict explain_death(const SimJob& job, const std::string& cause) const {
    const sim::Anomaly anomaly{sim::AnomalyKind::assertion, 1, "the simulator's process " + cause};
    return judge({.scenario = request_.scenarios[job.scenario].name,
                  .seed = job.seed,
                  .findings = {{anomaly}}});
  }

  SimVerdict judge(const sim::RunResult& result) const {
    const std::string replay = replay_command(options_, result.scenario, result.seed);
    SimVerdict verdict{result.passed(), result.shows(sim::AnomalyKind::assertion)};
    if (options_.json) {
      verdict.report = sim::report_as_json(result, replay);
    } else if (!request_.is_sweep()) {
      verdict.report = sim::report_with_story(result, replay);
    } else if (!verdict.passed) {
      verdict.report = sim::report_as_text(result, replay);
    }
    return verdict;
  }

  void publish(const SimVerdict& verdict) {
    ++runs_;
    if (!verdict.passed) ++failed_;
    clear_progress();
    std::fwrite(verdict.report.data(), 1, verdict.report.size(), stdout);
    std::fflush(stdout);
    if (shows_progress_) fmt::print(stderr, "{}", tally());
  }

  void clear_progress() const {
    if (shows_progress_) fmt::print(stderr, "\r\x1b[K");
  }

  const SimRunOptions& options_;
  const SimRequest& request_;
  const bool shows_progress_ =
      request_.is_sweep() && !options_.logs && ::isatty(STDERR_FILENO) != 0;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::uint64_t jobs_ = 0;
  std::int64_t runs_ = 0;
  std::int64_t failed_ = 0;
};

}  // namespace

int sim_run(const SimRunOptions& options) {
  const Result<SimRequest> request = read_sim_request(options);
  if (!request) return give_up(exit_bad_input, request.error().message);
  std::set<std::string> said;
  for (const sim::Scenario& scenario : request->scenarios) {
    for (const std::string& notice : scenario.notices) {
      if (said.insert(notice).second) fmt::print(stderr, "reprise: {}\n", printable(notice));
    }
  }

  if (options.expand) {
    const sim::Scenario& scenario = request->scenarios.front();
    const std::uint64_t seed = request->first_seed.value_or(scenario.seed);
    fmt::print("{}", sim::write_scenario(sim::expand(scenario, seed)));
    return exit_fine;
  }
  const Result<bool> passed = SimSession{options, *request}.run();
  if (!passed) return give_up(exit_failed, passed.error().message);
  return *passed ? exit_fine : exit_failed;
}

}  // namespace reprise::cli
