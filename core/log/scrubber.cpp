#include "core/log/scrubber.hpp"

#include <algorithm>

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// Leaves the disk to a broker that is catching up.
constexpr std::chrono::milliseconds first_scrub_delay = std::chrono::seconds{10};
constexpr std::int64_t scrub_pauses_per_second = 10;

}  // namespace

void Scrubber::start() {
  if (interval_.count() > 0) task_.spawn([this] { keep_scrubbing(); });
}

void Scrubber::keep_scrubbing() {
  Instant due = env_.clock.after(std::min(interval_, first_scrub_delay));
  for (;;) {
    sleep_until(env_, due);
    if (!committer_.health()) return;
    due = env_.clock.after(interval_);
    scrub_all();
    yield(env_);
  }
}

void Scrubber::scrub_all() {
  for (const std::shared_ptr<Log>& log : committer_.logs()) {
    const Result<void> outcome = log->scrub([&](const Batch& batch) { pace(batch.header.size()); });
    if (!outcome) env_.log.warning("cannot check {}: {}", log->folder(), outcome.error().message);
  }
}

void Scrubber::pace(std::size_t bytes) {
  if (bytes_per_second_ <= 0) return;
  bytes_since_pause_ += static_cast<std::int64_t>(bytes);
  if (bytes_since_pause_ < bytes_per_second_ / scrub_pauses_per_second) return;
  const auto due_for = static_cast<double>(std::exchange(bytes_since_pause_, 0));
  const std::chrono::duration<double> pause{due_for / static_cast<double>(bytes_per_second_)};
  sleep_for(env_, std::chrono::duration_cast<Duration>(pause));
}

}  // namespace reprise
