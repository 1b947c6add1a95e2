#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "real/cli/exit_status.hpp"
#include "real/cli/output_files.hpp"
#include "real/cli/sim_request.hpp"
#include "real/cli/sim_workers.hpp"
#include "real/commands/progress_line.hpp"
#include "sim/shrink/write_up.hpp"

namespace reprise::cli {
namespace {

class ShrinkSession {
 public:
  ShrinkSession(const SimShrinkOptions& options, const SimRequest& request)
      : options_(options), request_(request), player_(forked_player(request.jobs)) {}

  int run() {
    const Result<sim::Shrunk> shrunk = search();
    if (!shrunk) return give_up(exit_failed, shrunk.error().message);
    const std::string replay = replay_command({.without = options_.run.without}, options_.output,
                                              shrunk->run.scenario.seed);
    const sim::WriteUp written = sim::write_up(player_, *shrunk, preface(*shrunk, replay));
    const Result<void> saved = write_output(options_.output, written.file);
    if (!saved) return give_up(exit_failed, saved.error().message);
    if (options_.run.json) {
      print_json(*shrunk, replay);
    } else {
      print_text(*shrunk, written, replay);
    }
    return exit_fine;
  }

 private:
  using Seconds = std::chrono::duration<double>;

  Seconds elapsed() const { return std::chrono::steady_clock::now() - began_; }

  Result<sim::Shrunk> search() {
    const Seconds limit = request_.time_limit.value_or(std::chrono::minutes{1});
    const ProgressLine progress;
    const auto may_go_on = [&](const sim::Shrunk& best) {
      is_cut_short_ = elapsed() >= limit;
      progress.show(is_cut_short_ ? 1 : elapsed() / limit, sim::size_of(best.run.scenario.plan));
      return !is_cut_short_;
    };
    return sim::shrink(request_.run_at(0), {.player = player_, .may_go_on = may_go_on});
  }

  std::vector<std::string> preface(const sim::Shrunk& shrunk, const std::string& replay) const {
    const sim::Scenario first = request_.run_at(0).scenario;
    return {fmt::format("Shrunk from {} of", sim::size_of(shrunk.original)),
            "  " + replay_command(options_.run, first.name, first.seed),
            "To see it happen:", "  " + replay};
  }

  void print_text(const sim::Shrunk& shrunk, const sim::WriteUp& written,
                  const std::string& replay) const {
    fmt::print("{}\n\n{}\n\n", written.headline, fmt::join(written.story, "\n"));
    fmt::print("from {}\nto   {}\n", sim::size_of(shrunk.original),
               sim::size_of(shrunk.run.scenario.plan));
    fmt::print("in {} runs and {:.1f}s{}\n", shrunk.runs, elapsed().count(),
               is_cut_short_ ? "; a longer --for may find a smaller one" : "");
    fmt::print("replay: {}\n", printable(replay));
  }

  static nlohmann::ordered_json size_as_json(const sim::Plan& plan) {
    const std::size_t clients = plan.producers.size() + plan.consumers.size() +
                                plan.pipelines.size() + plan.auditors.size();
    return {{"faults", plan.faults.size()},
            {"nodes", plan.nodes()},
            {"clients", clients},
            {"seconds", Seconds{plan.duration}.count()}};
  }

  void print_json(const sim::Shrunk& shrunk, const std::string& replay) const {
    const nlohmann::ordered_json line{{"file", options_.output},
                                      {"anomaly", name_of(shrunk.anomaly)},
                                      {"before", size_as_json(shrunk.original)},
                                      {"after", size_as_json(shrunk.run.scenario.plan)},
                                      {"runs", shrunk.runs},
                                      {"finished", !is_cut_short_},
                                      {"replay", replay}};
    fmt::print("{}\n", line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  const SimShrinkOptions& options_;
  const SimRequest& request_;
  const sim::Player player_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  bool is_cut_short_ = false;
};

}  // namespace

int sim_shrink(const SimShrinkOptions& options) {
  const Result<SimRequest> request = read_sim_request(options.run);
  if (!request) return give_up(exit_bad_input, request.error().message);
  const Result<void> writable = check_writable(options.output);
  if (!writable) return give_up(exit_bad_input, writable.error().message);
  print_notices(*request);
  return ShrinkSession{options, *request}.run();
}

}  // namespace reprise::cli
