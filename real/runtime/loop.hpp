#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "core/env/clock.hpp"
#include "core/fiber/scheduler.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::real {

// The logic thread: Asio's event loop, the tasks that run between its events, and their clock.
// Asio says when a descriptor is ready; the system calls are ours, so that they can finish inline
// and need no buffer until then.
class Loop final : public Clock {
 public:
  Loop();
  ~Loop() override;

  Instant now() const override;
  Timestamp wall() const override;
  Timer wake_at(Instant due, Task& task) override;
  void cancel(Timer timer) override { timers_.erase(timer); }
  Timer call_at(Instant due, std::function<void()> action);

  Tasks& tasks() { return scheduler_; }
  void run_tasks();
  void run_until(const std::function<bool()>& holds);
  // Handles events that there are, for a moment at most, and waits for none.
  void poll();

  // The only member that other threads may call.
  void post(std::function<void()> action);

  // Calls back with the first SIGTERM or SIGINT. After that they end the program again.
  void catch_stop_signal(std::function<void(int)> caught);

 private:
  friend class Watched;
  struct Asio;

  void run_slice();
  void arm_timer();
  void fire_timers();

  std::unique_ptr<Asio> asio_;
  Scheduler scheduler_{{}};
  std::map<Timer, std::function<void()>> timers_;
  std::uint64_t last_timer_ = 0;
  std::optional<Instant> armed_for_;
};

// A non-blocking descriptor that the loop watches.
class Watched {
 public:
  // Fails if the kernel will watch no more.
  static std::unique_ptr<Watched> watch(Loop& loop, Descriptor descriptor);
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  // Closes it. A callback that was about to run still does; the others are dropped.
  ~Watched();

  int get() const { return number_; }

  // Each calls back once, never inline, and soon if the descriptor is ready already.
  void when_readable(std::function<void()> callback);
  void when_writable(std::function<void()> callback);

 private:
  struct Stream;

  explicit Watched(Loop& loop);

  std::unique_ptr<Stream> stream_;
  int number_ = -1;
};

}  // namespace reprise::real
