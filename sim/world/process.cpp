#include "sim/world/process.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/env/wait.hpp"

namespace reprise::sim {

using namespace std::chrono_literals;

Process::Process(Universe& universe, Machine& machine, std::size_t boot, Program program)
    : universe_(universe),
      machine_(machine),
      id_(stable_hash(machine.name()) + boot),
      scheduling_(universe.options.seed, fmt::format("scheduling/{}/{}", machine.name(), boot)),
      random_(universe.options.seed, fmt::format("random/{}/{}", machine.name(), boot)),
      clock_(universe.timeline, machine.clock(), Instant{scheduling_.duration(1s, 1000h)}),
      disk_(universe.timeline, machine.drive()),
      network_(universe.timeline, universe.fabric, *universe.fabric.find_host(machine.name())),
      scheduler_({.on_ready = [this] { schedule_turn(); },
                  .on_failure =
                      [this](const std::string& what) {
                        universe_.fail(Failure::Kind::invariant, machine_.name() + ": " + what);
                      }}),
      env_{.clock = clock_,
           .disk = disk_,
           .network = network_,
           .random = random_,
           .tasks = scheduler_,
           .workers = *this,
           .log = *this,
           .probes = *this,
           .safeguards = universe.options.safeguards} {
  scheduler_.spawn([this, program = std::move(program)] {
    if (dead_) return;
    program(env_);
    succeeded_ = !dead_;
    kill();
  });
}

void Process::cut() {
  if (std::exchange(dead_, true)) return;
  disk_.cut();
  network_.cut();
}

void Process::kill() {
  cut();
  if (ended() || universe_.abandoned) return;
  scheduler_.cancel_all();
  reschedule();
  if (universe_.in_task) return;
  if (turn_) universe_.timeline.cancel(*turn_);
  take_turn();
}

void Process::reschedule() {
  clock_.set_alarm();
  schedule_turn();
}

// The job runs in a task, so that an invariant that fails in it is caught like any other.
Future<void> Process::run(std::function<void()> job) {
  const Promise<void> promise;
  const Instant due = clock_.now() + scheduling_.duration(5us, 500us);
  scheduler_.spawn([this, promise, due, job = std::move(job)] {
    const Alarm alarm{env_, due};
    while (clock_.now() < due && !dead_) scheduler_.park_uncancellable();
    job();
    promise.complete({});
  });
  return promise.future();
}

bool Process::enabled(Level level) const {
  return universe_.options.log && level >= universe_.options.log_level && !dead_;
}

void Process::write(Level level, std::string_view line) {
  universe_.options.log({universe_.timeline.now(), machine_.name(), level, line});
}

void Process::witness(const Fact& fact) {
  if (universe_.options.witness && !dead_) universe_.options.witness(machine_.name(), fact);
}

bool Process::may_run() const {
  return scheduler_.ready_count() > 0 && (dead_ || !machine_.paused());
}

void Process::schedule_turn() {
  if (turn_ || !may_run()) return;
  turn_ = universe_.timeline.after(0ns, [this] { take_turn(); });
}

// A live process runs one task in a turn, and a dead one unwinds as far as it can.
void Process::take_turn() {
  turn_.emplace();  // Tasks that become ready meanwhile need no turn of their own yet.
  for (auto left = universe_.options.most_steps_per_instant; left > 0; --left) {
    if (!may_run() || universe_.abandoned) break;
    resume_one();
    if (!dead_) break;
  }
  turn_.reset();
  schedule_turn();
}

void Process::resume_one() {
  const std::size_t ready = scheduler_.ready_count();
  const std::size_t index = ready == 1 ? 0 : scheduling_.below(ready);
  universe_.timeline.record("resume", id_, index);
  universe_.in_task = true;
  scheduler_.resume(index);
  universe_.in_task = false;
}

}  // namespace reprise::sim
