#include "real/cli/sim_request.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>
#include <set>

#include "core/base/nearest_name.hpp"
#include "core/base/text.hpp"
#include "real/cli/sim_flags.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::cli {
namespace {

Error no_such_scenario(const std::string& name) {
  std::vector<std::string_view> known;
  for (const auto& built_in : sim::built_in_scenarios()) known.push_back(built_in.name);
  const std::string advice = suggest_nearest_name(name, known);
  return fail(ErrorCode::invalid_config, "{} is neither a built-in scenario nor a file{}",
              quote(name), advice.empty() ? "; see reprise sim list" : advice);
}

Result<std::string> read_scenario_file(const std::string& path) {
  constexpr std::size_t largest = 16 << 20;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rb"),
                                                             std::fclose};
  if (!file && errno == ENOENT) return no_such_scenario(path);
  std::string text;
  char block[65'536];
  while (file && text.size() <= largest) {
    const std::size_t count = std::fread(block, 1, sizeof block, file.get());
    text.append(block, count);
    if (count < sizeof block) break;
  }
  if (!file || std::ferror(file.get()) != 0) {
    return fail(ErrorCode::invalid_config, "cannot read {}: {}", quote(path), std::strerror(errno));
  }
  if (text.size() <= largest) return text;
  return fail(ErrorCode::invalid_config, "{} is too large to be a scenario", quote(path));
}

Result<sim::Scenario> load_scenario(const std::string& name, const SimRunOptions& options,
                                    sim::AppKind app) {
  const sim::BuiltInScenario* built_in = sim::find_built_in(name);
  const std::string text = built_in ? std::string{built_in->text} : TRY(read_scenario_file(name));
  return sim::read_scenario(name, text, options.overrides, app);
}

Result<Shard> read_shard(const std::optional<std::string>& text) {
  if (!text) return Shard{};
  const std::size_t slash = text->find('/');
  const auto number = parse_integer(text->substr(0, slash));
  const auto count = slash == text->npos ? std::nullopt : parse_integer(text->substr(slash + 1));
  if (!number || !count || *count < 1 || *count > 1'000'000 || *number < 0 || *number > *count) {
    return bad_flag("--shard", *text, "I/N for the Ith of N, as in 2/8");
  }
  // So that CI systems that count from 0 and those that count from 1 both cover everything.
  const std::int64_t first = (*number + *count - 1) % *count;
  return Shard{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(*count)};
}

Result<void> read_seed_range(std::string_view range, SimRequest& request) {
  const std::size_t dots = range.find("..");
  const auto first = sim::parse_seed(range.substr(0, dots));
  const auto last = dots == range.npos ? std::nullopt : sim::parse_seed(range.substr(dots + 2));
  if (!first || !last || *last < *first) {
    return bad_flag("--seeds", range, "FIRST..LAST, the lower first, as in 1..1000");
  }
  request.first_seed = first;
  request.further_seeds = *last - *first;
  return {};
}

Result<void> read_seeds(const SimRunOptions& options, SimRequest& request) {
  if (options.seeds && (options.seed || options.duration)) {
    return Error{ErrorCode::invalid_config, "--seeds goes with neither --seed nor --for: drop one"};
  }
  if (options.seeds) return read_seed_range(*options.seeds, request);
  if (options.seed) {
    request.first_seed = sim::parse_seed(*options.seed);
    if (!request.first_seed) return bad_flag("--seed", *options.seed, "a number from 0 to 2^64-1");
  }
  if (options.duration) {
    request.time_limit = TRY(read_time_limit(*options.duration));
    request.further_seeds = std::numeric_limits<std::uint64_t>::max();
  }
  return {};
}

}  // namespace

Result<SimRequest> read_sim_request(const SimRunOptions& options, sim::AppKind app) {
  SimRequest request;
  TRY(read_seeds(options, request));
  request.shard = TRY(read_shard(options.shard));
  request.jobs = TRY(read_jobs(options.jobs));
  if (options.logs) request.jobs = 1;  // The lines of several runs would mingle.
  for (const std::string& name : options.without) {
    request.safeguards = request.safeguards.without(TRY(sim::find_safeguard(name)));
  }
  for (const std::string& name : options.scenarios) {
    request.scenarios.push_back(TRY(load_scenario(name, options, app)));
  }
  if (request.scenarios.empty() && app == sim::AppKind::outside) {
    constexpr std::string_view quiet = "version = 1\nduration = \"24h\"\ncluster.brokers = 3\n";
    request.scenarios.push_back(TRY(sim::read_scenario("cluster", quiet, options.overrides, app)));
  }
  if (request.scenarios.empty()) {
    return Error{ErrorCode::invalid_config, "name a scenario; see reprise sim list"};
  }
  if (options.expand && (request.scenarios.size() > 1 || request.is_sweep())) {
    return Error{ErrorCode::invalid_config, "--expand prints one run: name one scenario and seed"};
  }
  return request;
}

std::uint64_t SimRequest::runs() const {
  constexpr std::uint64_t most_seeds = std::uint64_t{1} << 40;  // More than anyone will wait for.
  const std::uint64_t unsharded = (std::min(further_seeds, most_seeds) + 1) * scenarios.size();
  return (unsharded + shard.count - 1 - shard.first) / shard.count;
}

std::uint64_t SimRequest::round_of(std::uint64_t index) const {
  return shard.place_of(index) / scenarios.size();
}

sim::Run SimRequest::run_at(std::uint64_t index) const {
  sim::Run run{scenarios[shard.place_of(index) % scenarios.size()], safeguards};
  run.scenario.seed = first_seed.value_or(run.scenario.seed) + round_of(index);
  return run;
}

void print_notices(const SimRequest& request) {
  std::set<std::string> said;
  for (const sim::Scenario& scenario : request.scenarios) {
    for (const std::string& notice : scenario.notices) {
      if (said.insert(notice).second) fmt::print(stderr, "reprise: {}\n", printable(notice));
    }
  }
}

std::string replay_command(const SimRunOptions& options, const std::string& scenario,
                           std::uint64_t seed) {
  return fmt::format("reprise sim run {} {}", shell_word(scenario), replay_flags(options, seed));
}

std::string replay_flags(const SimRunOptions& options, std::uint64_t seed) {
  std::string command = fmt::format("--seed {}", seed);
  for (const std::string& name : options.without) command += " --without " + shell_word(name);
  for (const std::string& change : options.overrides) command += " --set " + shell_word(change);
  return command;
}

}  // namespace reprise::cli
