#pragma once

#include <functional>

#include "real/runtime/loop.hpp"
#include "sim/world/world.hpp"

namespace reprise::bridge {

// While this lives, the world goes no faster than the wall clock, and real tasks run as it waits.
// Both share one thread, so a real task may use a simulated connection, and wait for it.
class Pacer {
 public:
  // `between_instants` is called whenever the world is about to wait.
  Pacer(real::Loop& loop, sim::World& world, std::function<void()> between_instants);
  Pacer(const Pacer&) = delete;
  Pacer& operator=(const Pacer&) = delete;
  ~Pacer() { world_.set_pacer({}); }

  // For a real task, before it touches the world: that has stood still since its last event.
  void catch_up();

 private:
  bool await(Duration due);

  real::Loop& loop_;
  sim::World& world_;
  const std::function<void()> between_instants_;
  const Instant world_began_;
  Duration due_{};
};

}  // namespace reprise::bridge
