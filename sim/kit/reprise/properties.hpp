// RapidCheck's generators for faults and settings. All shrink towards a quiet, default cluster.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>
#include <reprise/cluster.hpp>

namespace reprise::testkit::inline v1 {

// Whatever RapidCheck's size, the range is used in full, and shrinks towards its start.
inline rc::Gen<Milliseconds> any_time(Milliseconds from, Milliseconds until) {
  const auto count = rc::gen::inRange(from.count(), std::max(from.count() + 1, until.count()));
  return rc::gen::construct<Milliseconds>(rc::gen::resize(rc::kNominalSize, count));
}

inline rc::Gen<Fault> any_fault(const Plan& plan, const std::vector<std::string>& kinds = {}) {
  const auto timed = [](Fault fault, Milliseconds at, Milliseconds lasts) {
    fault.at = at;
    if (fault.lasts) fault.lasts = lasts;
    return fault;
  };
  return rc::gen::apply(timed, rc::gen::elementOf(possible_faults(plan, kinds)),
                        any_time({}, plan.duration), any_time({}, plan.duration / 2));
}

// Up to `most`, even in the first cases.
inline rc::Gen<std::vector<Fault>> any_faults(const Plan& plan,
                                              const std::vector<std::string>& kinds = {},
                                              int most = 12) {
  const auto in_order = [](std::vector<Fault> faults) {
    std::ranges::sort(faults, {}, &Fault::at);
    return faults;
  };
  const auto some = rc::gen::container<std::vector<Fault>>(any_fault(plan, kinds));
  return rc::gen::map(rc::gen::resize(most, some), in_order);
}

inline rc::Gen<Properties> any_settings(const Choices& choices) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const auto& [name, values] : choices) {
    for (const std::string& value : values) all.emplace_back(name, value);
  }
  if (all.empty()) return rc::gen::just(Properties{});
  const auto some = rc::gen::container<decltype(all)>(rc::gen::elementOf(all));
  return rc::gen::map(rc::gen::resize(static_cast<int>(choices.size()), some),
                      [](const auto& chosen) { return Properties{chosen.begin(), chosen.end()}; });
}

// The Plan with any seed, with faults beside its own, and with harmless settings under its own.
inline rc::Gen<Plan> under_faults(const Plan& plan, const std::vector<std::string>& kinds = {}) {
  const auto vary = [plan](const std::vector<Fault>& faults, const Properties& config,
                           std::uint64_t seed) {
    Plan varied = plan;
    varied.seed = seed;
    varied.config.insert(config.begin(), config.end());
    varied.faults.insert(varied.faults.end(), faults.begin(), faults.end());
    return varied;
  };
  const auto seed =
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(1, 1'000'000));
  return rc::gen::apply(vary, any_faults(plan, kinds), any_settings(harmless_broker_settings()),
                        rc::gen::noShrink(seed));
}

// ASSERT_THAT for a property: a failure is RapidCheck's to shrink.
inline void require(const Outcome& outcome, const testing::Matcher<const Outcome&>& matcher) {
  testing::StringMatchResultListener explanation;
  if (matcher.MatchAndExplain(outcome, &explanation)) return;
  RC_FAIL("expected a run that " + testing::DescribeMatcher<const Outcome&>(matcher) +
          explanation.str());
}

}  // namespace reprise::testkit::inline v1
