#pragma once

#include <deque>
#include <functional>
#include <list>
#include <string>

#include "core/env/tasks.hpp"

namespace reprise {

// The tasks of one process, real or simulated. It keeps the queue of those that are ready, and
// leaves it to the event loop to say which runs, and when.
class Scheduler final : public Tasks {
 public:
  struct Hooks {
    // The ready queue was empty and no longer is.
    std::function<void()> on_ready;
    // An invariant failed in a task. If this returns, the task is abandoned where it stands and
    // resume() returns; nothing that it shared may be used again. Left empty, the program aborts.
    std::function<void(std::string what)> on_failure;
  };

  explicit Scheduler(Hooks hooks);
  // Abandons the tasks that remain. To have them unwind, cancel_all() and run them first.
  ~Scheduler() override;

  Task& spawn(std::function<void()> body) override;
  Task& current() override;
  void park() override;
  void park_uncancellable() override;

  std::size_t task_count() const;
  std::size_t ready_count() const { return ready_.size(); }

  // From the event loop: runs a ready task until it parks or ends. Index 0 has waited longest.
  void resume(std::size_t index);

  // Cancels every task at once, and any that is spawned later.
  void cancel_all();

  // Reports a failed invariant of the running task. Returns only if there is no way to leave it.
  void abandon_current(const std::string& what);

 private:
  class FiberTask;

  Hooks hooks_;
  std::list<FiberTask> tasks_;
  std::deque<FiberTask*> ready_;
  FiberTask* current_ = nullptr;
  bool cancelled_ = false;
};

}  // namespace reprise
