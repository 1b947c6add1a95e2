#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/env/clock.hpp"
#include "sim/world/machine_clock.hpp"
#include "sim/world/timeline.hpp"

namespace reprise::sim {

// One process's timers. They go by its machine's clock, so only the earliest is on the Timeline.
class ProcessClock final : public Clock {
 public:
  ProcessClock(Timeline& timeline, const MachineClock& machine, Instant origin)
      : timeline_(timeline), machine_(machine), origin_(origin) {}

  Instant now() const override { return origin_ + machine_.elapsed(); }
  Timestamp wall() const override { return machine_.wall(); }
  Timer wake_at(Instant due, Task& task) override;
  void cancel(Timer timer) override { timers_.erase(timer); }

  // Needed when the machine's clock has changed its rate, or the Timeline has been emptied.
  void set_alarm();

 private:
  // It stays when its timer is cancelled, as most are: ringing in vain costs less than moving it.
  struct NextRing {
    Instant due;
    Timeline::Ticket ticket;
  };

  void ring();

  Timeline& timeline_;
  const MachineClock& machine_;
  const Instant origin_;
  std::map<Timer, Task*> timers_;
  std::uint64_t last_serial_ = 0;
  std::optional<NextRing> alarm_;
};

}  // namespace reprise::sim
