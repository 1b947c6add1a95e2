#include "sim/world/machine.hpp"

#include <algorithm>
#include <utility>

#include "sim/world/process.hpp"

namespace reprise::sim {

Machine::Machine(Universe& universe, std::string name)
    : universe_(universe),
      name_(std::move(name)),
      drive_(universe.options.seed, name_),
      clock_(universe.timeline, [this] { reschedule_processes(); }) {
  universe_.fabric.add_host(name_);
}

Machine::~Machine() = default;

Process& Machine::boot(Program program) {
  universe_.timeline.record("boot", stable_hash(name_));
  universe_.fabric.power_on(name_);
  const std::size_t number = processes_.size();
  processes_.push_back(std::make_unique<Process>(universe_, *this, number, std::move(program)));
  return *processes_.back();
}

bool Machine::running() const {
  return std::any_of(processes_.rbegin(), processes_.rend(),
                     [](const auto& process) { return !process->ended(); });
}

void Machine::crash() {
  universe_.timeline.record("crash", stable_hash(name_));
  cut_processes();
  kill_processes();
}

void Machine::power_loss() {
  universe_.timeline.record("power loss", stable_hash(name_));
  universe_.fabric.power_off(name_);
  cut_processes();
  drive_.lose_power();
  kill_processes();
}

Remedy Machine::pause() {
  universe_.timeline.record("pause", stable_hash(name_));
  ++pauses_;
  return [this] {
    --pauses_;
    reschedule_processes();
  };
}

void Machine::reschedule_processes() {
  for (const auto& process : processes_) process->reschedule();
}

void Machine::cut_processes() {
  for (const auto& process : processes_) process->cut();
}

void Machine::kill_processes() {
  // A destructor that runs meanwhile may boot another, which is spared.
  const std::size_t doomed = processes_.size();
  for (std::size_t i = 0; i < doomed; ++i) processes_[i]->kill();
}

}  // namespace reprise::sim
