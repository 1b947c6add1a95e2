#include "sim/world/timeline.hpp"

#include <algorithm>
#include <utility>

namespace reprise::sim {

Timeline::Ticket Timeline::at(Duration due, std::function<void()> action) {
  const Ticket ticket{std::max(due, now_), ++last_serial_};
  if (ticket.due == now_) {
    immediate_.push_back({ticket, std::move(action)});
  } else {
    events_.emplace(ticket, std::move(action));
  }
  return ticket;
}

void Timeline::cancel(Ticket ticket) {
  if (events_.erase(ticket) > 0) return;
  const auto found = std::ranges::find(immediate_, ticket, &Immediate::ticket);
  if (found == immediate_.end()) return;
  const std::function<void()> dies_last = std::move(found->action);
  immediate_.erase(found);
}

void Timeline::cancel_all() {
  // An event may hold the last reference to something whose destructor schedules another.
  while (!empty()) {
    std::exchange(immediate_, {}).clear();
    std::exchange(events_, {}).clear();
  }
}

Duration Timeline::next_due() const {
  if (!immediate_.empty()) return now_;
  return events_.empty() ? Duration::max() : events_.begin()->first.due;
}

bool Timeline::step(Duration deadline) {
  if (!immediate_.empty() && (events_.empty() || events_.begin()->first.due > now_)) {
    if (now_ > deadline) return false;
    const std::function<void()> action = std::move(immediate_.front().action);
    immediate_.pop_front();
    ++steps_;
    action();
    return true;
  }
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
