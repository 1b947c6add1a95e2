#include "sim/world/process_clock.hpp"

#include <algorithm>

namespace reprise::sim {

Clock::Timer ProcessClock::wake_at(Instant due, Task& task) {
  const Timer timer{std::max(due, now()), ++last_serial_};
  timers_.emplace(timer, &task);
  if (!alarm_ || timer.due < alarm_->due) set_alarm();
  return timer;
}

void ProcessClock::set_alarm() {
  if (alarm_) timeline_.cancel(alarm_->ticket);
  alarm_.reset();
  if (timers_.empty()) return;
  const Instant due = timers_.begin()->first.due;
  alarm_ = {due, timeline_.at(machine_.time_of(due - origin_), [this] { ring(); })};
}

void ProcessClock::ring() {
  alarm_.reset();
  while (!timers_.empty() && timers_.begin()->first.due <= now()) {
    timers_.extract(timers_.begin()).mapped()->wake();
  }
  set_alarm();
}

}  // namespace reprise::sim
