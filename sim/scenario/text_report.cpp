#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/check/log_view.hpp"
#include "sim/scenario/report.hpp"

namespace reprise::sim {
namespace {

std::string story_as_text(const std::vector<Event>& story) {
  std::string text;
  for (const auto& [at, sentence, log] : story) {
    const double seconds = std::chrono::duration<double>{at}.count();
    const std::string time = at == Time::max() ? "end" : fmt::format("{:.3f}s", seconds);
    text += fmt::format("{:>9}  {}\n", time, printable(sentence));
  }
  return text;
}

std::vector<Event> woven_into(const std::vector<Event>& events, const std::vector<Event>& moments) {
  std::vector<Event> story;
  std::ranges::merge(events, moments, std::back_inserter(story), {}, &Event::at, &Event::at);
  return story;
}

std::string list_counts(const RunResult& result) {
  std::string text =
      fmt::format("{} acknowledged, {} consumed", result.acknowledged, result.consumed);
  if (result.redelivered > 0) text += fmt::format(", {} redelivered", result.redelivered);
  if (result.transactions > 0) text += ", " + count_of(result.transactions, "transaction");
  return text;
}

std::string write_report(const RunResult& result, std::string_view replay_command, bool tells_all) {
  const std::string run = fmt::format("{}, seed {}", printable(result.scenario), result.seed);
  auto told = std::ranges::find(result.findings, false, &Finding::expected);
  if (told == result.findings.end()) told = result.findings.begin();

  std::string text;
  for (const Finding& finding : result.findings) {
    const Anomaly& anomaly = finding.anomaly;
    text += fmt::format("{}: {}{}: {}", run, name_of(anomaly.kind),
                        finding.expected ? ", as expected" : "", printable(anomaly.detail));
    text += anomaly.count > 1 ? fmt::format(" ({} in all)\n", anomaly.count) : "\n";
    if (&finding != &*told) continue;
    text += story_as_text(tells_all ? woven_into(result.story, anomaly.moments) : finding.story);
  }
  for (const std::string& unmet : result.unmet) text += fmt::format("{}: {}\n", run, unmet);
  if (!result.passed()) return text + fmt::format("replay: {}\n", printable(replay_command));

  return text + fmt::format("{}: passed: {}, {} in {:.1f}s (trace {:016x})\n", run,
                            list_counts(result), count_of(result.faults, "fault"),
                            std::chrono::duration<double>{result.simulated}.count(),
                            result.trace_hash);
}

}  // namespace

std::string report_as_text(const RunResult& result, std::string_view replay_command) {
  return write_report(result, replay_command, false);
}

// A long story would push the anomaly off the screen, so it comes first.
std::string report_with_story(const RunResult& result, std::string_view replay_command) {
  constexpr std::size_t screenful = 40;
  if (!result.findings.empty() && result.story.size() <= screenful) {
    return write_report(result, replay_command, true);
  }
  return story_as_text(result.story) + write_report(result, replay_command, false);
}

}  // namespace reprise::sim
