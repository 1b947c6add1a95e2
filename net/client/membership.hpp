#pragma once

#include <memory>
#include <optional>

#include "core/env/scope.hpp"
#include "net/client/seat.hpp"

namespace reprise::client {

// Keeps a consumer in its group from the first poll on, under either protocol. It joins again
// whenever it has been thrown out, and leaves while the application fails to poll.
class Membership {
 public:
  explicit Membership(Seat seat);

  Seat& seat() { return seat_; }
  void resubscribe(Subscription subscription);

  // Around every poll.
  void begin_poll();
  void end_poll() { idle_since_ = seat_.env.clock.now(); }
  // A refusal that the application should hear of. One that is final comes again and again.
  std::optional<Error> take_error();

  // It is of no more use afterwards.
  void leave();

 private:
  void run();
  std::optional<Error> take_part_while_polled();
  void watch_topics();
  Instant leave_deadline() const;

  Seat seat_;
  std::unique_ptr<MemberProtocol> protocol_;
  bool has_started_ = false;
  std::optional<Instant> idle_since_;  // Nothing during a poll.
  std::optional<Error> error_;
  Scope tasks_{seat_.env};
};

}  // namespace reprise::client
