#include "sim/cluster/actor.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise::sim {

std::string machine_name(std::string name) {
  std::ranges::replace(name, ' ', '-');
  return name;
}

Actor::Actor(World& world, std::string name, Part part)
    : world_(world),
      name_(std::move(name)),
      machine_(world.machine(machine_name(name_))),
      part_(std::move(part)) {
  start_if_free();
}

void Actor::crash() {
  ++holds_;
  running_ = false;
  machine_.crash();
}

void Actor::power_loss() {
  ++holds_;
  running_ = false;
  machine_.power_loss();
}

void Actor::stop() {
  ++holds_;
  stop_asked_ = true;
  stop_signal_.notify();
}

void Actor::withhold() {
  crash();
  lives_ = 0;
}

void Actor::release() {
  invariant(holds_ > 0, "only what is held is released");
  --holds_;
  start_if_free();
}

void Actor::await_stop(const Env& env) {
  wait(env, stop_signal_, [&] { return stop_asked_; });
}

bool Actor::pause(const Env& env, Duration duration) {
  return !wait_until(env, stop_signal_, env.clock.now() + duration, [&] { return stop_asked_; });
}

void Actor::start_if_free() {
  if (running_ || holds_ > 0) return;
  running_ = true;
  stop_asked_ = false;
  machine_.boot([this, life = ++lives_](const Env& env) {
    part_(env, *this);
    if (life != lives_ || !running_) return;
    running_ = false;
    // It may have been released while it was still stopping.
    if (stop_asked_) world_.after({}, [this] { start_if_free(); });
  });
}

}  // namespace reprise::sim
