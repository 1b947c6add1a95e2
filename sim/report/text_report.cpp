#include "sim/report/text_report.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/check/log_view.hpp"

namespace reprise::sim {
namespace {

std::string story_as_text(const std::vector<Event>& story) {
  std::string text;
  for (const std::string& line : lines_of(story)) text += line + '\n';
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

std::string tell_replay(const RunResult& result, std::string_view command) {
  if (!result.has_outside_program) {
    return fmt::format("replay: {} --report run.html\n", printable(command));
  }
  return fmt::format("replay: {}\n(a seed repeats the faults, not what your program does)\n",
                     printable(command));
}

std::string write_report(const RunResult& result, std::string_view replay_command, bool tells_all) {
  const std::string run = fmt::format("{}, seed {}", printable(result.scenario), result.seed);
  std::string text;
  for (const Finding& finding : result.findings) {
    text += fmt::format("{}: {}\n", run, headline_of(finding));
    if (&finding != result.gravest()) continue;
    text += story_as_text(tells_all ? woven_into(result.history.events, finding.anomaly.moments)
                                    : finding.story);
  }
  for (const std::string& unmet : result.unmet) {
    text += fmt::format("{}: {}\n", run, printable(unmet));
  }
  if (!result.passed()) return text + tell_replay(result, replay_command);
  text += fmt::format("{}: passed: {}, {} in {:.1f}s", run, list_counts(result),
                      count_of(result.faults, "fault"),
                      std::chrono::duration<double>{result.simulated}.count());
  if (result.has_outside_program) return text + '\n';
  return text + fmt::format(" (trace {:016x})\n", result.trace_hash);
}

}  // namespace

std::string timestamp_of(Time time) {
  if (time == Time::max()) return "end";
  return fmt::format("{:.3f}s", std::chrono::duration<double>{time}.count());
}

std::vector<std::string> lines_of(const std::vector<Event>& story) {
  std::vector<std::string> lines;
  lines.reserve(story.size());
  for (const Event& event : story) {
    lines.push_back(fmt::format("{:>9}  {}", timestamp_of(event.at), printable(event.text)));
  }
  return lines;
}

std::string headline_of(const Finding& finding) {
  const Anomaly& anomaly = finding.anomaly;
  const bool says_count =
      anomaly.detail.find(fmt::format(" lost {} ", anomaly.count)) != std::string::npos;
  const std::string total =
      anomaly.count > 1 && !says_count ? fmt::format(" ({} in all)", anomaly.count) : "";
  return fmt::format("{}{}: {}{}", name_of(anomaly.kind), finding.expected ? ", as expected" : "",
                     printable(anomaly.detail), total);
}

std::string report_as_text(const RunResult& result, std::string_view replay_command) {
  return write_report(result, replay_command, false);
}

std::string report_with_story(const RunResult& result, std::string_view replay_command) {
  constexpr std::size_t quickly_read = 12;
  const std::vector<Event>& events = result.history.events;
  if (result.findings.empty()) {
    return story_as_text(events) + report_as_text(result, replay_command);
  }
  return write_report(result, replay_command, events.size() <= quickly_read);
}

}  // namespace reprise::sim
