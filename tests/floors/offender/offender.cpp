// What the symbol guard must catch. This is compiled, and never linked or run.
#include <chrono>
#include <mutex>

#include <unistd.h>

namespace reprise::offender {

int global_count = 0;
thread_local int thread_count = 0;

long misbehave(std::mutex& mutex) {
  static int local_count = 1;
  const std::lock_guard lock{mutex};
  return std::chrono::steady_clock::now().time_since_epoch().count() + ::getpid() + ++local_count;
}

}  // namespace reprise::offender
