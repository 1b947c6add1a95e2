#pragma once

#include "net/kafka/context.hpp"

namespace reprise::kafka {

// One administrative request's way to the controller. All that it asks for shares one deadline.
class AdminRequest {
 public:
  // Several clients send a timeout of 0 unless told otherwise, and expect the change to be made. So
  // that, like a request that has no timeout, gets the usual time.
  explicit AdminRequest(const Context& context, std::int32_t timeout_ms = 0);

  Instant deadline() const { return deadline_; }
  std::chrono::milliseconds time_left() const;

  // Waits until the image holds all that was committed before the request came, through whichever
  // broker. Only then may the image decide that a topic is unknown or a change needless.
  Result<void> catch_up() const;
  // For a description, which is better a little old than withheld while there is no controller.
  static void try_to_catch_up(const Context& context);
  Result<Decision> ask(Change change, Effect effect = Effect::apply) const;

 private:
  const Env& env_;
  Broker& broker_;
  Instant deadline_;
};

// For any part of a response that has an `error` and an `error_message`.
template <class T>
void report(auto& answer, const Result<T>& outcome) {
  answer.error = outcome.code();
  if (!outcome) answer.error_message = outcome.error().message;
}

}  // namespace reprise::kafka
