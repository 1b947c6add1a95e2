#include "sim/world/timeline.hpp"

#include <algorithm>
#include <utility>

namespace reprise::sim {

Timeline::Ticket Timeline::at(Duration due, std::function<void()> action) {
  const Ticket ticket{std::max(due, now_), ++last_serial_};
  events_.emplace(ticket, std::move(action));
  return ticket;
}

void Timeline::cancel_all() {
  // An event may hold the last reference to something whose destructor schedules another.
  while (!events_.empty()) std::exchange(events_, {}).clear();
}

bool Timeline::step(Duration deadline) {
  if (events_.empty() || events_.begin()->first.due > deadline) return false;
  const auto event = events_.extract(events_.begin());
  skip_to(event.key().due);
  ++steps_;
  event.mapped()();
  return true;
}

void Timeline::skip_to(Duration time) {
  if (time <= now_) return;
  now_ = time;
  steps_before_instant_ = steps_;
}

}  // namespace reprise::sim
