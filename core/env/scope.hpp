#pragma once

#include <functional>
#include <list>

#include "core/env/env.hpp"

namespace reprise {

// Owns tasks. Its destructor cancels them and waits until they have unwound, so declare it after
// everything that they use, and destroy it in a task.
class Scope {
 public:
  explicit Scope(const Env& env) : env_(env) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { stop(); }

  void spawn(std::function<void()> body);
  std::size_t size() const { return running_.size(); }

  // Waits until all of the tasks have ended by themselves.
  void join();
  // Cancels the tasks and waits for them. Never throws.
  void stop();

 private:
  const Env& env_;
  std::list<Task*> running_;
  Signal task_ended_;
  bool stopping_ = false;
};

// Runs job(0) to job(count - 1), a bounded number at a time. Starts no more after an error, and
// returns the first.
Result<void> run_concurrently(const Env& env, std::size_t count,
                              const std::function<Result<void>(std::size_t)>& job);

}  // namespace reprise
