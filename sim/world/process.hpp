#pragma once

#include <optional>

#include "core/env/env.hpp"
#include "core/fiber/scheduler.hpp"
#include "sim/world/machine.hpp"
#include "sim/world/process_clock.hpp"
#include "sim/world/process_disk.hpp"
#include "sim/world/process_network.hpp"
#include "sim/world/universe.hpp"

namespace reprise::sim {

// One run of a program on a machine: its Env and its tasks. Which of the ready tasks runs next is
// drawn from the seed. Running takes no simulated time.
class Process final : private Workers, private Logger, private Probes {
 public:
  // Each boot of a machine has a number, which keys its random streams.
  Process(Universe& universe, Machine& machine, std::size_t boot, Program program);

  // Whether its last task is gone.
  bool ended() const { return scheduler_.task_count() == 0; }
  // Whether its program returned without having been killed.
  bool succeeded() const { return succeeded_; }

  // See Machine::crash().
  void kill();

  // Kills nothing yet, but nothing that the process does has an effect any more.
  void cut();

  // Its machine has resumed, or its clock has changed its rate.
  void reschedule();

 private:
  Future<void> run(std::function<void()> job) override;

  bool enabled(Level level) const override;
  void write(Level level, std::string_view line) override;

  void reached(std::string_view branch) override { universe_.probes.reached(branch); }
  bool takes(std::string_view turn) override { return universe_.probes.takes(turn); }
  void witness(const Fact& fact) override;

  bool may_run() const;
  void schedule_turn();
  void take_turn();
  void resume_one();

  Universe& universe_;
  const Machine& machine_;
  const std::uint64_t id_;
  RandomStream scheduling_;
  RandomStream random_;
  ProcessClock clock_;
  ProcessDisk disk_;
  ProcessNetwork network_;
  Scheduler scheduler_;
  const Env env_;
  std::optional<Timeline::Ticket> turn_;
  bool dead_ = false;
  bool succeeded_ = false;
};

}  // namespace reprise::sim
