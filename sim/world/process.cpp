#include "sim/world/process.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/env/wait.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds first_of_january_2025 = 1'735'689'600s;

}  // namespace

Process::Process(Universe& universe, Machine& machine, std::size_t boot, Program program)
    : universe_(universe),
      machine_name_(machine.name()),
      id_(stable_hash(machine.name()) + boot),
      scheduling_(universe.options.seed, fmt::format("scheduling/{}/{}", machine.name(), boot)),
      random_(universe.options.seed, fmt::format("random/{}/{}", machine.name(), boot)),
      origin_(scheduling_.duration(1s, 1000h)),
      disk_(universe.timeline, machine.drive()),
      network_(universe.timeline, universe.fabric, *universe.fabric.find_host(machine.name())),
      scheduler_({.on_ready = [this] { schedule_turn(); },
                  .on_failure =
                      [this](const std::string& what) {
                        universe_.fail(Failure::Kind::invariant, machine_name_ + ": " + what);
                      }}),
      env_{.clock = *this,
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
  if (universe_.in_task) return;
  if (turn_) universe_.timeline.cancel(*turn_);
  take_turn();
}

Instant Process::now() const {
  return origin_ + universe_.timeline.now();
}

Timestamp Process::wall() const {
  const auto elapsed = std::chrono::floor<std::chrono::milliseconds>(universe_.timeline.now());
  return {(first_of_january_2025 + elapsed).count()};
}

Clock::Timer Process::wake_at(Instant due, Task& task) {
  const auto ticket = universe_.timeline.at(std::max(due, origin_) - origin_, [&] { task.wake(); });
  return {origin_ + ticket.due, ticket.serial};
}

void Process::cancel(Timer timer) {
  universe_.timeline.cancel({timer.due - origin_, timer.serial});
}

// The job runs in a task, so that an invariant that fails in it is caught like any other.
Future<void> Process::run(std::function<void()> job) {
  const Promise<void> promise;
  const Instant due = now() + scheduling_.duration(5us, 500us);
  scheduler_.spawn([this, promise, due, job = std::move(job)] {
    const Alarm alarm{env_, due};
    while (now() < due && !dead_) scheduler_.park_uncancellable();
    job();
    promise.complete({});
  });
  return promise.future();
}

bool Process::enabled(Level level) const {
  return universe_.options.log && level >= universe_.options.log_level && !dead_;
}

void Process::write(Level level, std::string_view line) {
  universe_.options.log({universe_.timeline.now(), machine_name_, level, line});
}

void Process::witness(const Fact& fact) {
  if (universe_.options.witness && !dead_) universe_.options.witness(machine_name_, fact);
}

void Process::schedule_turn() {
  if (turn_ || scheduler_.ready_count() == 0) return;
  turn_ = universe_.timeline.after(0ns, [this] { take_turn(); });
}

// A live process runs one task in a turn, and a dead one unwinds as far as it can.
void Process::take_turn() {
  turn_.emplace();  // Tasks that become ready meanwhile need no turn of their own yet.
  for (auto left = universe_.options.most_steps_per_instant; left > 0; --left) {
    if (scheduler_.ready_count() == 0 || universe_.abandoned) break;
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
