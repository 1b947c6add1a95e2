// Straight-line code runs in tasks. They share one thread and switch only where one parks, so
// everything between two waits is atomic. Most code uses wait.hpp and scope.hpp instead of this.
#pragma once

#include <functional>

namespace reprise {

// Thrown by every wait of a cancelled task. Not a std::exception, so nothing catches it by chance.
struct Cancelled {};

class Task {
 public:
  // Queues the task to run. Harmless when it has no news: every wait checks its condition again.
  virtual void wake() = 0;
  // For good: from now on its waits throw.
  virtual void cancel() = 0;
  virtual bool cancelled() const = 0;

 protected:
  ~Task() = default;
};

class Tasks {
 public:
  virtual ~Tasks() = default;

  // The body starts later, even if it is cancelled first. The Task is valid until the body ends.
  virtual Task& spawn(std::function<void()> body) = 0;
  virtual Task& current() = 0;
  // Suspends the current task until it is woken. Throws Cancelled.
  virtual void park() = 0;
  // The same for destructors, which must not throw.
  virtual void park_uncancellable() = 0;
};

}  // namespace reprise
