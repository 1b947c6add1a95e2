#include "sim/scenario/story.hpp"

#include <algorithm>
#include <functional>
#include <iterator>

namespace reprise::sim {
namespace {

constexpr std::size_t most_causes = 9;

double weight_of(Event::Role role) {
  using enum Event::Role;
  if (role == loss) return 12;
  if (role == fault || role == election) return 4;
  return role == shrinkage ? 2 : 1;
}

// A fault is at work for as long as it lasts; anything else only at its moment.
Time end_of(const Event& event, const History& history) {
  Time end = event.at;
  for (const Strike& strike : history.strikes) {
    if (event.role != Event::Role::fault || strike.from != event.at) continue;
    end = std::max(end, strike.until);
  }
  return end;
}

// An anomaly mostly has its cause at work at its first moment, and comes to pass soon after.
double bearing_on(const Anomaly& anomaly, const Event& event, const History& history) {
  if (event.at > anomaly.moments.back().at) return 0;
  if (!anomaly.log.empty() && !event.log.empty() && event.log != anomaly.log) return 0;
  const Time first = anomaly.moments.front().at;
  const Time before = first - std::min(first, end_of(event, history));
  const Time after = event.at - std::min(first, event.at);
  // What was over before, and did not leave a log or an ISR short, has hardly had a part.
  const bool leaves_a_mark = event.role != Event::Role::routine;
  if (before > Time::zero() && !leaves_a_mark) return 0;
  const double distance = std::chrono::duration<double>{2 * before + after}.count();
  return weight_of(event.role) / (1 + distance);
}

}  // namespace

std::vector<Event> tell_story(const Anomaly& anomaly, const History& history) {
  if (anomaly.moments.empty()) return {};
  std::vector<std::pair<double, const Event*>> ranked;
  for (const Event& event : history.events) {
    const double bearing = bearing_on(anomaly, event, history);
    if (bearing > 0) ranked.emplace_back(bearing, &event);
  }
  std::ranges::sort(ranked, {}, [](const auto& one) { return std::pair{-one.first, one.second}; });
  ranked.resize(std::min(ranked.size(), most_causes));
  std::ranges::sort(ranked, {}, [](const auto& one) { return one.second; });

  std::vector<Event> causes;
  causes.reserve(ranked.size());
  for (const auto& [bearing, event] : ranked) causes.push_back(*event);
  std::vector<Event> story;
  std::ranges::merge(causes, anomaly.moments, std::back_inserter(story), {}, &Event::at,
                     &Event::at);
  return story;
}

}  // namespace reprise::sim
