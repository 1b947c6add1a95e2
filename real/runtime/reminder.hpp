#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "core/env/signal.hpp"
#include "real/runtime/loop.hpp"

namespace reprise::real {

// Lets code that is no task wait for a future. The callback comes from the loop, and may come after
// the reminder is gone.
class Reminder final : private Task {
 public:
  explicit Reminder(Loop& loop) : loop_(loop) {}

  void call_upon(Signal& completion, std::function<void()> callback) {
    callback_ = std::move(callback);
    watch_.emplace(completion, static_cast<Task&>(*this));
  }

 private:
  void wake() override { loop_.post(callback_); }
  void cancel() override {}
  bool cancelled() const override { return false; }

  Loop& loop_;
  std::function<void()> callback_;
  std::optional<Watch> watch_;
};

}  // namespace reprise::real
