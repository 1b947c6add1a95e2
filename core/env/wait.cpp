#include "core/env/wait.hpp"

namespace reprise {

void sleep_until(const Env& env, Instant deadline) {
  const Alarm alarm{env, deadline};
  while (env.clock.now() < deadline) env.tasks.park();
}

void sleep_for(const Env& env, Duration duration) {
  sleep_until(env, env.clock.now() + duration);
}

void yield(const Env& env) {
  env.tasks.current().wake();
  env.tasks.park();
}

}  // namespace reprise
