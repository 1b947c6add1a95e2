#include <cstdio>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "real/bridge/served_run.hpp"
#include "real/cli/exit_status.hpp"
#include "real/cli/output_files.hpp"
#include "real/cli/sim_exhibits.hpp"
#include "real/cli/sim_flags.hpp"
#include "real/cli/sim_request.hpp"
#include "real/cli/sim_workers.hpp"
#include "sim/check/log_view.hpp"
#include "sim/report/html_report.hpp"
#include "sim/report/json_report.hpp"
#include "sim/report/junit.hpp"
#include "sim/report/text_report.hpp"
#include "sim/report/trace.hpp"

namespace reprise::cli {
namespace {

struct ServeRequest {
  SimRequest runs;
  bridge::ServeOptions serving;
  std::size_t repeats = 3;
};

Result<std::int64_t> read_count(std::string_view flag, const std::string& text, std::int64_t most) {
  const std::optional<std::int64_t> count = parse_integer(text);
  if (count && *count >= 0 && *count <= most) return *count;
  return bad_flag(flag, text, fmt::format("a whole number from 0 to {}", most));
}

Result<ServeRequest> read_serve_request(const SimServeOptions& options) {
  constexpr std::int64_t last_port = 65'535 - 101;  // Leaves room for the most brokers, and HTTP.
  ServeRequest request{TRY(read_sim_request(options.run, sim::AppKind::outside))};
  if (!options.run.jobs) request.runs.jobs = 1;  // Two of a program may get in each other's way.
  const std::string port = options.port.value_or(options.command.empty() ? "9092" : "0");
  request.serving.port = static_cast<std::uint16_t>(TRY(read_count("--port", port, last_port)));
  if (options.repeats) {
    request.repeats =
        static_cast<std::size_t>(TRY(read_count("--repeats", *options.repeats, 1000)));
  }
  if (request.serving.port != 0 && request.runs.jobs > 1) {
    return Error{ErrorCode::invalid_config, "runs at the same time need --port 0"};
  }
  if (options.command.empty()) {
    if (!request.runs.is_sweep()) return request;
    return Error{ErrorCode::invalid_config, "a sweep needs a program: end with -- COMMAND"};
  }
  TRY(bridge::check_runnable(options.command.front()));
  request.serving.command = {.words = options.command, .prints_to_stderr = options.run.json};
  return request;
}

void print_endpoints(const bridge::Endpoints& endpoints) {
  const nlohmann::ordered_json line{{"bootstrap_servers", endpoints.bootstrap_servers},
                                    {"http", endpoints.http}};
  fmt::print("{}\n", line.dump());
  std::fflush(stdout);
}

class ServeSession {
 public:
  ServeSession(const SimServeOptions& options, ServeRequest request)
      : options_(options), request_(std::move(request)) {
    request_.serving.on_ready = print_endpoints;
  }

  int run() {
    // Without a program, a signal ends the run, and so has to reach the process that plays it.
    const sim::Player player =
        request_.serving.command ? forked_player(request_.runs.jobs) : sim::play_here;
    player({.runs = request_.runs.runs(),
            .run_at = [this](std::size_t index) { return request_.runs.run_at(index); },
            .hear = std::bind_front(&ServeSession::hear, this),
            .write_up = std::bind_front(&ServeSession::write_up, this),
            .play = std::bind_front(&ServeSession::play, this)});
    if (trouble_) return give_up(exit_failed, trouble_->message);
    if (options_.run.junit) note(write_output(*options_.run.junit, sim::junit_document(suite_)));
    if (first_anomaly_ && request_.serving.command) repeat(player, *first_anomaly_);
    if (request_.runs.is_sweep()) {
      say(fmt::format("{}: {} passed, {} failed", sim::count_of(suite_.runs, "run"),
                      suite_.runs - suite_.failures, suite_.failures));
    }
    if (trouble_) return give_up(exit_failed, trouble_->message);
    return suite_.failures == 0 ? exit_fine : exit_failed;
  }

 private:
  enum Text : std::size_t { report, junit, story, trace, trouble };
  static constexpr std::int64_t most_failures_kept = 20;

  // This and write_up() are called in the process that plays the run.
  sim::RunResult play(sim::Run run) {
    const auto began = std::chrono::steady_clock::now();
    log_.clear();
    run.log = [keep = sim::keeper_of(log_), shows = options_.run.logs](const sim::LogLine& line) {
      if (shows) fmt::print(stderr, "{}\n", to_string(line));
      keep(line);
    };
    Result<sim::RunResult> result = bridge::serve_run(run, request_.serving);
    took_ = std::chrono::steady_clock::now() - began;
    if (result) return std::move(result).value();
    trouble_ = fail(result.code(), "{}; choose another --port", result.error().message);
    return {};
  }

  std::vector<std::string> write_up(const sim::RunResult& result) const {
    if (trouble_) return {"", "", "", "", trouble_->message};
    const std::string replay = replay_of(result.seed);
    const std::string told = request_.runs.is_sweep() ? sim::report_as_text(result, replay)
                                                      : sim::report_with_story(result, replay);
    const bool is_shown = !result.passed() || options_.run.report || options_.run.trace;
    const std::string& description = request_.runs.scenarios.front().description;
    return {options_.run.json ? sim::report_as_json(result, replay) : told,
            sim::junit_case(result, replay, took_), sim::report_with_story(result, replay),
            is_shown ? sim::trace_of(result, description, log_, replay) : "", ""};
  }

  std::string replay_of(std::uint64_t seed) const {
    std::string command = "reprise sim serve ";
    for (const std::string& name : options_.run.scenarios) command += shell_word(name) + ' ';
    command += replay_flags(options_.run, seed);
    if (options_.port) command += " --port " + shell_word(*options_.port);
    if (!options_.command.empty()) command += " --";
    for (const std::string& word : options_.command) command += ' ' + shell_word(word);
    return command;
  }

  bool hear(std::size_t index, const sim::Verdict& verdict) {
    if (const ByteView why = verdict.texts.at(trouble).view(); !why.empty()) {
      trouble_ = Error{ErrorCode::network_exception, std::string{why}};
      return false;
    }
    ++suite_.runs;
    suite_.failures += verdict.passed ? 0 : 1;
    suite_.cases += verdict.texts.at(junit).view();
    suite_.took = std::chrono::steady_clock::now() - began_;
    fmt::print("{}", verdict.texts.at(report).view());
    std::fflush(stdout);

    const bool is_first_failure = !verdict.passed && suite_.failures == 1;
    if (index == 0 || is_first_failure) note(exhibit(verdict.texts.at(trace).view()));
    if (verdict.passed) return !trouble_;
    const sim::Run run = request_.runs.run_at(index);
    if (!first_anomaly_ && !verdict.anomalies.empty()) first_anomaly_ = run;
    // A test that has failed by itself has its own report.
    const bool is_telling =
        !verdict.anomalies.empty() || !run.scenario.plan.checks.empty() || options_.run.out;
    if (is_telling && suite_.failures <= most_failures_kept) note(keep(run.scenario, verdict));
    return !trouble_;
  }

  Result<void> exhibit(std::string_view lines) const {
    if (options_.run.trace) TRY(write_output(*options_.run.trace, lines));
    if (options_.run.report) TRY(write_output(*options_.run.report, sim::html_report_of(lines)));
    return {};
  }

  // The run cannot be played again, so all of it is kept.
  Result<void> keep(const sim::Scenario& scenario, const sim::Verdict& verdict) const {
    const std::filesystem::path folder = options_.run.out.value_or("reprise-failures");
    const std::string name = std::filesystem::path{scenario.name}.stem();
    const std::string path = folder / fmt::format("{}-{}", name, scenario.seed);
    const ByteView lines = verdict.texts.at(trace).view();
    TRY(make_output_folder(folder));
    TRY(write_output(path + ".toml", sim::write_scenario(sim::expand(scenario, scenario.seed))));
    TRY(write_output(path + ".txt", verdict.texts.at(story).view()));
    TRY(write_output(path + ".jsonl", lines));
    TRY(write_output(path + ".html", sim::html_report_of(lines)));
    say(fmt::format("kept: {}.html, with its .txt, .jsonl and .toml", printable(path)));
    return {};
  }

  void repeat(const sim::Player& player, const sim::Run& run) {
    if (request_.repeats == 0) return;
    request_.serving.on_ready = [](const bridge::Endpoints& /*endpoints*/) {};
    std::int64_t failures = 0;
    const auto count = [&](std::size_t /*index*/, const sim::Verdict& verdict) {
      failures += verdict.passed ? 0 : 1;
      return true;
    };
    player({.runs = request_.repeats,
            .run_at = [&](std::size_t /*index*/) { return run; },
            .hear = count,
            .play = std::bind_front(&ServeSession::play, this)});
    say(fmt::format("seed {} failed again in {} of {}", run.scenario.seed, failures,
                    sim::count_of(static_cast<std::int64_t>(request_.repeats), "further run")));
  }

  void say(std::string_view line) const {
    fmt::print(options_.run.json ? stderr : stdout, "{}\n", line);
    std::fflush(stdout);
  }

  void note(const Result<void>& outcome) {
    if (!outcome && !trouble_) trouble_ = outcome.error();
  }

  const SimServeOptions& options_;
  ServeRequest request_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  sim::JunitSuite suite_;
  std::optional<sim::Run> first_anomaly_;
  std::optional<Error> trouble_;
  // Of the run in hand.
  std::vector<sim::KeptLogLine> log_;
  Duration took_{};
};

}  // namespace

int sim_serve(const SimServeOptions& options) {
  Result<ServeRequest> request = read_serve_request(options);
  if (!request) return give_up(exit_bad_input, request.error().message);
  print_notices(request->runs);
  if (options.command.empty() && request->runs.scenarios.front().plan.app->session_timeout) {
    fmt::print(stderr,
               "reprise: without a program to watch, classic groups ignore session_timeout\n");
  }
  const Result<void> prepared = prepare_outputs(options.run);
  if (!prepared) return give_up(exit_bad_input, prepared.error().message);
  return ServeSession{options, std::move(request).value()}.run();
}

}  // namespace reprise::cli
