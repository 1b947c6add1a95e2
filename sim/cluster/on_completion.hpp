#pragma once

#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "core/env/signal.hpp"

namespace reprise::sim {

// Calls back the moment that a future completes. It poses as a task to hear of that, since a real
// one would take a turn in the schedule.
class OnCompletion final : private Task {
 public:
  explicit OnCompletion(std::function<void()> callback) : callback_(std::move(callback)) {}

  // The callback may go on to watch the next future. The watch that called it has to outlive that
  // call, so two take turns.
  void watch(Signal& completion) {
    turn_ = 1 - turn_;
    watches_.at(turn_).emplace(completion, static_cast<Task&>(*this));
  }

 private:
  void wake() override { callback_(); }
  void cancel() override {}
  bool cancelled() const override { return false; }

  std::function<void()> callback_;
  std::array<std::optional<Watch>, 2> watches_;
  std::size_t turn_ = 0;
};

}  // namespace reprise::sim
