#include "sim/inquiry/inquiry.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

namespace reprise::sim {
namespace {

Harm harm_done_by(AnomalyKind kind) {
  switch (kind) {
    case AnomalyKind::lost_write:
    case AnomalyKind::unseen:
    case AnomalyKind::unprocessed:
    case AnomalyKind::poll_skip:
      return Harm::lost;
    case AnomalyKind::duplicate:
      return Harm::doubled;
    case AnomalyKind::nonmonotonic_send:
      return Harm::reordered;
    case AnomalyKind::redelivery:
      return Harm::reprocessed;
    default:
      return Harm::other;
  }
}

// The gravest anomaly by which the run did that harm.
std::optional<AnomalyKind> sign_of(Harm harm, const Verdict& verdict) {
  if (harm == Harm::reprocessed && verdict.redelivered > 0) return AnomalyKind::redelivery;
  const auto has_own_column = [](AnomalyKind kind) {
    return harm_done_by(kind) < Harm::reprocessed;
  };
  if (harm == Harm::other && std::ranges::any_of(verdict.anomalies, has_own_column)) return {};
  const auto found = std::ranges::find(verdict.anomalies, harm, harm_done_by);
  return found == verdict.anomalies.end() ? std::nullopt : std::optional{*found};
}

using Seeds = std::vector<std::uint64_t>;

class ClassInquiry {
 public:
  ClassInquiry(const Question& question, const Model& model, const FaultClass& fault_class,
               const InquiryOptions& options)
      : question_(question),
        model_(model),
        class_(fault_class),
        options_(options),
        all_seeds_(static_cast<std::size_t>(options.runs_a_class)) {
    std::iota(all_seeds_.begin(), all_seeds_.end(), 1);
  }

  ClassAnswer answer() {
    ClassAnswer answer{&class_};
    std::map<Harm, Seeds> harmful;
    play(model_, all_seeds_, [&](std::uint64_t seed, const Verdict& verdict) {
      const Duration stall = std::chrono::milliseconds{verdict.longest_stall_ms};
      answer.longest_stall = std::max(answer.longest_stall, stall);
      for (std::size_t place = 0; place < harm_names.size(); ++place) {
        const auto harm = static_cast<Harm>(place);
        if (sign_of(harm, verdict)) harmful[harm].push_back(seed);
      }
      return true;
    });
    for (const auto& [harm, seeds] : harmful) {
      const std::vector<SafeChoice> cure = find_cure(harm, seeds);
      answer.found.push_back({harm, std::ssize(seeds), illustrate(harm, seeds[0], cure), cure});
    }
    return answer;
  }

 private:
  void play(const Model& model, const Seeds& seeds,
            const std::function<bool(std::uint64_t, const Verdict&)>& hear) const {
    options_.player(
        {seeds.size(),
         [&](std::size_t index) { return Run{draw_incident(class_, model, seeds[index])}; },
         [&](std::size_t index, const Verdict& verdict) { return hear(seeds[index], verdict); }});
  }

  // Choices that do not go together, such as idempotence with acks=1, cure nothing.
  bool cures(std::span<const SafeChoice> choices, Harm harm, const Seeds& seeds) {
    const Result<Model> model = model_of(with_choices(question_, choices));
    if (!model || choices.empty()) return false;
    bool is_harmless = true;
    play(*model, seeds, [&](std::uint64_t seed, const Verdict& verdict) {
      is_harmless = !sign_of(harm, verdict);
      if (!is_harmless) last_harmful_seed_ = seed;
      return is_harmless;
    });
    return is_harmless;
  }

  // It pares the choices down against a few seeds, and tries what is left against all. A seed that
  // gets through joins the few.
  std::vector<SafeChoice> find_cure(Harm harm, Seeds few) {
    few.resize(std::min<std::size_t>(few.size(), 2));
    const std::vector<SafeChoice> all = safe_choices_left(question_, model_);
    while (cures(all, harm, few)) {
      std::vector<SafeChoice> cure = all;
      for (std::size_t place = 0; place < cure.size();) {
        std::vector<SafeChoice> fewer = cure;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(place));
        const bool is_enough = cures(fewer, harm, few);
        if (is_enough) cure = std::move(fewer);
        if (!is_enough) ++place;
      }
      if (cures(cure, harm, all_seeds_)) return cure;
      few.insert(few.begin(), last_harmful_seed_);
    }
    return {};
  }

  WriteUp illustrate(Harm harm, std::uint64_t seed, const std::vector<SafeChoice>& cure) const {
    Run run{draw_incident(class_, model_, seed)};
    run.scenario.plan.consumers.front().claims_exactly_once = harm == Harm::reprocessed;
    const Verdict verdict = play_one(options_.player, run);
    run.scenario.expect = verdict.anomalies;
    const AnomalyKind anomaly = sign_of(harm, verdict).value_or(AnomalyKind::assertion);
    const ShrinkOptions lightly{
        .player = options_.player, .anomaly = anomaly, .most_seeds = 1, .keeps_settings = true};
    const Result<Shrunk> smaller = shrink(run, lightly);
    Shrunk shrunk = smaller ? *smaller : Shrunk{run, anomaly};
    add_cure_if_whole(shrunk.run.scenario, cure);

    std::vector<std::string> preface{fmt::format("{}.", class_.meaning)};
    for (const SafeChoice& choice : cure) preface.push_back("The cure needs " + to_string(choice));
    return write_up(options_.player, shrunk, std::move(preface));
  }

  // A [cure] promises a run with no anomaly at all, and these choices are for one harm.
  void add_cure_if_whole(Scenario& scenario, const std::vector<SafeChoice>& cure) const {
    if (cure.empty()) return;
    const Plan cured = model_of(with_choices(question_, cure)).value().plan;
    scenario.cure = overrides_between(scenario.plan, cured);
    const Result<Scenario> control =
        read_scenario(scenario.name, write_scenario(scenario), overrides_to_cure(scenario));
    if (!control || !play_one(options_.player, {*control}).passed) scenario.cure.clear();
  }

  const Question& question_;
  const Model& model_;
  const FaultClass& class_;
  const InquiryOptions& options_;
  Seeds all_seeds_;
  std::uint64_t last_harmful_seed_ = 0;
};

}  // namespace

Result<Answer> inquire(const Question& question, const InquiryOptions& options) {
  const Model model = TRY(model_of(question));
  Answer answer{.runs_a_class = options.runs_a_class, .unmodelled = model.unmodelled};
  for (const FaultClass& fault_class : options.classes) {
    const auto done = static_cast<double>(answer.classes.size());
    if (options.on_progress) {
      options.on_progress(done / static_cast<double>(options.classes.size()), fault_class.name);
    }
    answer.classes.push_back(ClassInquiry{question, model, fault_class, options}.answer());
  }
  return answer;
}

}  // namespace reprise::sim
