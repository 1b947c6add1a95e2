#include <cstdio>
#include <set>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "real/cli/exit_status.hpp"
#include "real/cli/output_files.hpp"
#include "real/cli/sim_exhibits.hpp"
#include "real/cli/sim_request.hpp"
#include "real/cli/sim_workers.hpp"
#include "real/commands/progress_line.hpp"
#include "sim/check/log_view.hpp"
#include "sim/report/branches.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/junit.hpp"
#include "sim/report/text_report.hpp"

namespace reprise::cli {
namespace {

using WallClock = std::chrono::steady_clock;

class SimSession {
 public:
  SimSession(const SimRunOptions& options, const SimRequest& request)
      : options_(options), request_(request), progress_(request.is_sweep() && !options.logs) {}

  // Returns whether every run passed.
  Result<bool> run() {
    forked_player(request_.jobs)({.runs = request_.runs(),
                                  .run_at = std::bind_front(&SimSession::run_at, this),
                                  .hear = std::bind_front(&SimSession::hear, this),
                                  .write_up = std::bind_front(&SimSession::write_up, this)});
    progress_.clear();
    if (request_.is_sweep()) sum_up();
    TRY(write_files());
    return suite_.failures == 0;
  }

 private:
  static constexpr std::size_t rerun_one_in = 50;
  static constexpr std::size_t most_failures_kept = 20;

  sim::Run run_at(std::size_t index) {
    run_began_ = WallClock::now();
    sim::Run run = request_.run_at(index);
    run.is_played_twice = index % rerun_one_in == 1 && request_.is_sweep();
    if (options_.logs) {
      run.log = [](const sim::LogLine& line) { fmt::print(stderr, "{}\n", to_string(line)); };
    }
    return run;
  }

  // What to print, and the JUnit case.
  std::vector<std::string> write_up(const sim::RunResult& result) const {
    const std::string replay = replay_command(options_, result.scenario, result.seed);
    const Duration took = WallClock::now() - run_began_;
    return {report_on(result, replay), options_.junit ? sim::junit_case(result, replay, took) : ""};
  }

  std::string report_on(const sim::RunResult& result, std::string_view replay) const {
    if (options_.json) return sim::report_as_json(result, replay);
    if (!request_.is_sweep()) return sim::report_with_story(result, replay);
    return result.passed() ? "" : sim::report_as_text(result, replay);
  }

  bool hear(std::size_t index, const sim::Verdict& verdict) {
    ++suite_.runs;
    suite_.took = WallClock::now() - began_;
    suite_.cases += verdict.texts.at(1).view();
    reached_.insert(verdict.branches.begin(), verdict.branches.end());
    if (!verdict.passed) {
      ++suite_.failures;
      if (failures_.size() < most_failures_kept) failures_.push_back(request_.run_at(index));
    }

    progress_.clear();
    fmt::print("{}", verdict.texts.at(0).view());
    std::fflush(stdout);
    progress_.show(share_done(), tally());
    // Every scenario gets its first seed, however short the time.
    return !request_.time_limit || share_done() < 1 || request_.round_of(index + 1) == 0;
  }

  double share_done() const {
    if (!request_.time_limit) {
      return static_cast<double>(suite_.runs) / static_cast<double>(request_.runs());
    }
    if (suite_.took >= *request_.time_limit) return 1;
    return std::chrono::duration<double>{suite_.took} / *request_.time_limit;
  }

  std::string tally() const {
    return fmt::format("{}: {} passed, {} failed, in {:.1f}s", sim::count_of(suite_.runs, "run"),
                       suite_.runs - suite_.failures, suite_.failures,
                       std::chrono::duration<double>{suite_.took}.count());
  }

  void sum_up() const {
    fmt::print(options_.json ? stderr : stdout, "{}{}\n", sim::tell_unreached(reached_), tally());
  }

  Result<void> write_files() const {
    if (options_.junit) TRY(write_output(*options_.junit, sim::junit_document(suite_)));
    TRY(exhibit_failures(options_, failures_));
    if (options_.out && suite_.failures > std::ssize(failures_)) {
      fmt::print(stderr, "reprise: {} has the first {} failures\n", quote(*options_.out),
                 failures_.size());
    }
    if (!failures_.empty()) return exhibit_run(options_, failures_.front());
    if (suite_.runs > 0) return exhibit_run(options_, request_.run_at(0));
    return {};
  }

  const SimRunOptions& options_;
  const SimRequest& request_;
  const ProgressLine progress_;
  const WallClock::time_point began_ = WallClock::now();
  WallClock::time_point run_began_;  // In each worker, of the run that it has in hand.
  sim::JunitSuite suite_;
  std::set<std::string> reached_;
  std::vector<sim::Run> failures_;
};

}  // namespace

int sim_run(const SimRunOptions& options) {
  const Result<SimRequest> request = read_sim_request(options);
  if (!request) return give_up(exit_bad_input, request.error().message);
  print_notices(*request);
  if (options.expand) {
    const sim::Scenario scenario = request->run_at(0).scenario;
    fmt::print("{}", sim::write_scenario(sim::expand(scenario, scenario.seed)));
    return exit_fine;
  }

  const Result<void> prepared = prepare_outputs(options);
  if (!prepared) return give_up(exit_bad_input, prepared.error().message);
  const Result<bool> passed = SimSession{options, *request}.run();
  if (!passed) return give_up(exit_failed, passed.error().message);
  return *passed ? exit_fine : exit_failed;
}

}  // namespace reprise::cli
