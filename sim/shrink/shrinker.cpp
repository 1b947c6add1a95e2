#include "sim/shrink/shrinker.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "core/base/text.hpp"
#include "sim/shrink/reductions.hpp"

namespace reprise::sim {
namespace {

std::vector<Safeguard> switched_off_in(const Safeguards& safeguards) {
  std::vector<Safeguard> off;
  for (const auto& known : all_safeguards) {
    if (!safeguards.guard_against(known.safeguard)) off.push_back(known.safeguard);
  }
  return off;
}

// An anomaly that nobody expected stays so: the file fails until the bug is mended.
void rewrite_claims(AnomalyKind anomaly, Run& run) {
  Scenario& scenario = run.scenario;
  scenario.proves.reset();
  if (std::ranges::count(scenario.expect, anomaly) > 0) return;
  scenario.expect.clear();
  scenario.cure.clear();
  const std::vector<Safeguard> off = switched_off_in(run.safeguards);
  if (!off.empty()) scenario.proves = Proof{off, {anomaly}};
}

class Shrinker {
 public:
  Shrinker(Shrunk start, const Verdict& verdict, const ShrinkOptions& options)
      : best_(std::move(start)), faults_fired_(verdict.faults_fired), options_(options) {
    has_control_ = passes_control(best_.run.scenario);
  }

  Shrunk shrink() {
    const bool is_free = has_control_ && !options_.keeps_settings;
    const std::vector<Reduction> large{end_sooner, drop_topics, drop_faults, drop_clients};
    std::vector<Reduction> small{is_free ? drop_nodes : drop_spare_nodes, drop_partitions,
                                 strike_sooner, simplify_clients};
    if (is_free) small.push_back(drop_settings);
    small.push_back(round_times);

    // Large steps get the next effort before small ones get this one, in case time runs out.
    repeat(large, 1);
    for (std::int64_t seeds = 1; seeds <= options_.most_seeds; seeds *= 4) {
      do {
        repeat(large, std::min(seeds * 4, options_.most_seeds));
      } while (repeat(small, std::min<std::int64_t>(seeds, 4)));
    }
    return best_;
  }

 private:
  struct Attempt {
    std::size_t step = 0;  // Its place among the reduction's plans.
    std::string text;
    Scenario scenario;
  };

  // Until nothing more comes of them. Returns whether anything did.
  bool repeat(std::span<const Reduction> reductions, std::int64_t seeds) {
    const std::int64_t steps_at_first = steps_;
    for (std::int64_t before = -1; before != steps_;) {
      before = steps_;
      for (const Reduction reduction : reductions) {
        drop_unfired_faults();
        apply(reduction, seeds);
      }
    }
    return steps_ > steps_at_first;
  }

  void drop_unfired_faults() {
    const Plan& plan = best_.run.scenario.plan;
    Plan smaller = plan;
    smaller.faults.clear();
    for (std::int64_t place = 0; place < std::ssize(plan.faults); ++place) {
      if (std::ranges::count(faults_fired_, place) == 0) continue;
      smaller.faults.push_back(plan.faults.begin()[place]);
    }
    if (smaller.faults.size() < plan.faults.size()) take_first_of({smaller}, 1);
  }

  // After a step it goes on from the same place, since the bolder ones have just failed.
  void apply(Reduction reduction, std::int64_t seeds) {
    for (std::size_t skipped = 0; has_time_;) {
      std::vector<Plan> plans = reduction(best_.run.scenario.plan);
      if (skipped >= plans.size()) return;
      plans.erase(plans.begin(), plans.begin() + static_cast<std::ptrdiff_t>(skipped));
      const std::optional<std::size_t> taken = take_first_of(plans, seeds);
      if (!taken) return;
      skipped += *taken;
    }
  }

  // The first that shows the anomaly becomes the best.
  std::optional<std::size_t> take_first_of(const std::vector<Plan>& plans, std::int64_t seeds) {
    if (!has_time_) return std::nullopt;
    const std::vector<Attempt> attempts = attempts_at(plans, seeds);
    std::optional<std::size_t> taken;
    const auto run_at = [&](std::size_t index) {
      return Run{attempts[index].scenario, best_.run.safeguards};
    };
    const auto hear = [&](std::size_t index, const Verdict& verdict) {
      const Attempt& attempt = attempts[index];
      ++best_.runs;
      ++seeds_tried_[attempt.text];
      if (is_as_good(attempt.scenario, verdict)) {
        best_.run.scenario = attempt.scenario;
        std::erase_if(best_.run.scenario.expect,
                      [&](AnomalyKind kind) { return !verdict.shows(kind); });
        faults_fired_ = verdict.faults_fired;
        taken = attempt.step;
        ++steps_;
      }
      has_time_ = !options_.may_go_on || options_.may_go_on(best_);
      return has_time_ && !taken;
    };
    options_.player({attempts.size(), run_at, hear});
    return taken;
  }

  // Each is read back from its text, so that what is played is valid, and is what a file holds.
  std::vector<Attempt> attempts_at(const std::vector<Plan>& plans, std::int64_t seeds) const {
    std::vector<Attempt> attempts;
    Scenario changed = best_.run.scenario;
    for (std::size_t step = 0; step < plans.size(); ++step) {
      changed.plan = plans[step];
      const std::string text = write_scenario(changed);
      const bool is_twin = std::ranges::count(attempts, text, &Attempt::text) > 0;
      Result<Scenario> scenario = read_scenario(changed.name, text);
      if (is_twin || !scenario) continue;
      const auto tried = seeds_tried_.find(text);
      for (auto turn = tried == seeds_tried_.end() ? 0 : tried->second; turn < seeds; ++turn) {
        scenario->seed = changed.seed + static_cast<std::uint64_t>(turn);
        attempts.push_back({step, text, *scenario});
      }
    }
    return attempts;
  }

  bool is_as_good(const Scenario& scenario, const Verdict& verdict) {
    if (!verdict.shows(best_.anomaly)) return false;
    const auto is_expected = [&](AnomalyKind kind) {
      return std::ranges::count(scenario.expect, kind) > 0;
    };
    if (is_expected(best_.anomaly) && !std::ranges::all_of(verdict.anomalies, is_expected)) {
      return false;
    }
    return !has_control_ || passes_control(scenario);
  }

  // The same run with the safeguards on, or with the cure. If that fails too, the anomaly has
  // slipped to another cause, such as the loss of the only replica that a step has left.
  bool passes_control(const Scenario& scenario) {
    if (!scenario.proves && scenario.cure.empty()) return false;
    const Result<Scenario> control =
        read_scenario(scenario.name, write_scenario(scenario), overrides_to_cure(scenario));
    if (!control) return false;
    ++best_.runs;
    return play_one(options_.player, {*control}).passed;
  }

  Shrunk best_;
  std::vector<std::int64_t> faults_fired_;  // In the best run.
  const ShrinkOptions& options_;
  bool has_control_ = false;
  bool has_time_ = true;
  std::int64_t steps_ = 0;
  std::map<std::string, std::int64_t> seeds_tried_;  // By the scenario's text.
};

}  // namespace

Result<Shrunk> shrink(const Run& failing, const ShrinkOptions& options) {
  Run run{expand(failing.scenario, failing.scenario.seed), failing.safeguards};
  run.scenario.seed = failing.scenario.seed;
  const Verdict verdict = play_one(options.player, run);
  if (options.anomaly ? !verdict.shows(*options.anomaly) : verdict.anomalies.empty()) {
    return fail(ErrorCode::invalid_config, "{} shows no {} under seed {}: nothing to shrink",
                quote(run.scenario.name), options.anomaly ? name_of(*options.anomaly) : "anomaly",
                run.scenario.seed);
  }

  const AnomalyKind anomaly = options.anomaly.value_or(verdict.anomalies.front());
  rewrite_claims(anomaly, run);
  return Shrinker{{run, anomaly, run.scenario.plan, 1}, verdict, options}.shrink();
}

}  // namespace reprise::sim
