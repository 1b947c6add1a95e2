#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string_view>

#include "core/env/clock.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

inline constexpr Timestamp first_of_january_2025{1'735'689'600'000};

// Virtual time: the events to come, and a hash of all that has happened.
class Timeline {
 public:
  // Events of one instant happen in the order in which they were scheduled.
  struct Ticket {
    Duration due{};
    std::uint64_t serial = 0;

    auto operator<=>(const Ticket&) const = default;
  };

  Duration now() const { return now_; }
  // What a true wall clock showed as the world began.
  Timestamp origin = first_of_january_2025;

  // A time in the past means now.
  Ticket at(Duration due, std::function<void()> action);
  Ticket after(Duration delay, std::function<void()> action) {
    return at(now_ + delay, std::move(action));
  }
  // Harmless if the event has happened.
  void cancel(Ticket ticket);
  void cancel_all();
  bool empty() const { return events_.empty() && immediate_.empty(); }

  // Duration::max() if there is none.
  Duration next_due() const;
  // How many events there have been, past and to come.
  std::uint64_t scheduled() const { return last_serial_; }

  // Runs the next event. False if none is due by the deadline.
  bool step(Duration deadline);
  // No event may be due before then.
  void skip_to(Duration time);

  std::uint64_t steps() const { return steps_; }
  std::uint64_t steps_this_instant() const { return steps_ - steps_before_instant_; }

  // Adds an event, with its time, to the hash.
  void record(std::string_view kind, std::integral auto... values) {
    absorb(stable_hash(kind) + static_cast<std::uint64_t>(now_.count()));
    (absorb(static_cast<std::uint64_t>(values)), ...);
  }
  std::uint64_t hash() const { return hash_; }

 private:
  void absorb(std::uint64_t value) { hash_ = scramble((hash_ + 1) ^ value); }

  struct Immediate {
    Ticket ticket;
    std::function<void()> action;
  };

  std::map<Ticket, std::function<void()>> events_;
  // Most events are for the instant in which they are scheduled, and so need no sorting: they come
  // after all others of that instant.
  std::deque<Immediate> immediate_;
  Duration now_{};
  std::uint64_t last_serial_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_before_instant_ = 0;
  std::uint64_t hash_ = 0;
};

}  // namespace reprise::sim
