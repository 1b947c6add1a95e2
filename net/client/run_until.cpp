#include "net/client/run_until.hpp"

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise::client {

bool run_until(const Env& env, Instant deadline, const std::function<void()>& job) {
  bool has_finished = false;
  Signal finished;
  Scope task{env};
  task.spawn([&] {
    job();
    has_finished = true;
    finished.notify();
  });
  return wait_until(env, finished, deadline, [&] { return has_finished; });
}

}  // namespace reprise::client
