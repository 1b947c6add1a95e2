// One seed, one history. A World holds machines that run the same code as real ones, against
// virtual time, disks and a network whose every choice is drawn from the seed.
//
//   sim::World world{{.seed = 7}};
//   sim::Machine& broker = world.machine("broker-1");
//   world.run(broker, [&](const Env& env) { ... });
//   broker.power_loss();
//   world.run(broker, [&](const Env& env) { ... });
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sim/world/machine.hpp"
#include "sim/world/universe.hpp"

namespace reprise::sim {

class World {
 public:
  explicit World(WorldOptions options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  // Calls stop(). So whatever a booted program uses must outlive the World, or you stop() first.
  ~World();

  // Made on first use. Its name is its host name.
  Machine& machine(std::string_view name);

  // These advance the world, and are not for tasks to call. Each throws Failure if the world cannot
  // go on, which GoogleTest prints. By then no task is left to run.

  // Boots the program and waits until its process is gone. False if that was killed.
  bool run(Machine& machine, Program program);
  // The same, on the machine "main".
  bool run(Program program) { return run(machine("main"), std::move(program)); }
  void run_for(Duration duration);
  // The condition is looked at after every step.
  void run_until(const std::function<bool()>& holds);
  // Gives up after `limit`. Returns whether the condition holds.
  bool run_until(const std::function<bool()>& holds, Duration limit);

  // Is asked before the world goes on to a later time, and may hold it back. Returns false if it
  // has given the world something to do sooner.
  using Pacer = std::function<bool(Duration due)>;
  void set_pacer(Pacer pacer) { pacer_ = std::move(pacer); }
  Timeline& timeline() { return universe_.timeline; }

  // Drops all that is scheduled, crashes every machine and unwinds its tasks. Drives stay readable.
  void stop();

  // Since the world began. A machine's monotonic clock has an origin of its own.
  Duration now() const { return universe_.timeline.now(); }
  // The action runs between tasks, and must not wait.
  void after(Duration delay, std::function<void()> action);

  std::uint64_t seed() const { return universe_.options.seed; }
  // The same seed and name give the same numbers, whatever else is drawn.
  RandomStream stream(std::string_view name) const { return {seed(), name}; }

  // Adds an event of the caller's own to the trace hash.
  void record(std::string_view kind, std::integral auto... values) {
    universe_.timeline.record(kind, values...);
  }
  std::uint64_t trace_hash() const { return universe_.timeline.hash(); }
  std::uint64_t steps() const { return universe_.timeline.steps(); }

  bool in_task() const { return universe_.in_task; }
  Fabric& network() { return universe_.fabric; }
  SeededProbes& probes() { return universe_.probes; }
  const std::optional<Failure>& failure() const { return universe_.failure; }

 private:
  bool advance_until(const std::function<bool()>& holds, Duration deadline);
  bool may_go_on(Duration deadline);
  void throw_any_failure();

  Universe universe_;
  Pacer pacer_;
  std::map<std::string, Machine, std::less<>> machines_;
};

}  // namespace reprise::sim
