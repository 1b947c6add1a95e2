#include "sim/shrink/write_up.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "sim/check/log_view.hpp"
#include "sim/report/text_report.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

std::string remark_on_fault(std::size_t place, const History& history) {
  const auto strike = std::ranges::find(history.strikes, place, &Strike::place);
  if (strike == history.strikes.end()) return "It does not fire under this seed.";
  const std::string when = timestamp_of(strike->from);
  if (strike->victims.empty()) return fmt::format("It fires at {}.", when);
  return fmt::format("It strikes {} at {}.", fmt::join(strike->victims, ", "), when);
}

// The file, the headline, and then each line of the story.
std::vector<std::string> texts_on(const Shrunk& shrunk, const RunResult& result,
                                  std::vector<std::string> preface) {
  const auto is_kept = [&](const Finding& one) { return one.anomaly.kind == shrunk.anomaly; };
  const auto found = std::ranges::find_if(result.findings, is_kept);
  std::vector<std::string> texts{"the anomaly did not show again"};
  if (found != result.findings.end()) {
    texts = lines_of(found->story);
    texts.insert(texts.begin(), headline_of(*found));
  }

  Scenario scenario = shrunk.run.scenario;
  scenario.description =
      fmt::format("Shows {} with {}.", name_of(shrunk.anomaly), size_of(scenario.plan));
  Remarks remarks{std::move(preface)};
  remarks.at_top.emplace_back();
  remarks.at_top.insert(remarks.at_top.end(), texts.begin(), texts.end());
  for (std::size_t place = 0; place < scenario.plan.faults.size(); ++place) {
    remarks.on_faults[place] = remark_on_fault(place, result.history);
  }
  texts.insert(texts.begin(), write_scenario(scenario, remarks));
  return texts;
}

}  // namespace

std::string size_of(const Plan& plan) {
  const std::int64_t clients = std::ssize(plan.producers) + std::ssize(plan.consumers) +
                               std::ssize(plan.pipelines) + std::ssize(plan.auditors);
  return fmt::format("{}, {}, {}, {}", count_of(std::ssize(plan.faults), "fault"),
                     count_of(plan.nodes(), "node"), count_of(clients, "client"),
                     format_duration(plan.duration));
}

WriteUp write_up(const Player& player, const Shrunk& shrunk, std::vector<std::string> preface) {
  const auto write = [&](const RunResult& result) { return texts_on(shrunk, result, preface); };
  const std::vector<Bytes> texts = play_one(player, shrunk.run, write).texts;
  WriteUp written{std::string{texts.at(0).view()}, std::string{texts.at(1).view()}};
  for (const Bytes& line : std::span{texts}.subspan(2)) written.story.emplace_back(line.view());
  return written;
}

}  // namespace reprise::sim
