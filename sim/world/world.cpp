#include "sim/world/world.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/world/process.hpp"

namespace reprise::sim {

World::World(WorldOptions options) : universe_(std::move(options)) {}

World::~World() {
  stop();
}

Machine& World::machine(std::string_view name) {
  if (const auto found = machines_.find(name); found != machines_.end()) return found->second;
  return machines_.try_emplace(std::string{name}, universe_, std::string{name}).first->second;
}

bool World::run(Machine& machine, Program program) {
  throw_any_failure();
  const Process& process = machine.boot(std::move(program));
  run_until([&] { return process.ended(); });
  return process.succeeded();
}

void World::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

void World::run_until(const std::function<bool()>& holds) {
  const Duration deadline = now() + universe_.options.patience;
  if (advance_until(holds, deadline)) return;
  universe_.fail(Failure::Kind::deadlock,
                 universe_.timeline.empty()
                     ? "deadlock: every task waits, and nothing is left to happen"
                     : "deadlock: the wait outlasts WorldOptions::patience");
  throw_any_failure();
}

bool World::run_until(const std::function<bool()>& holds, Duration limit) {
  const Duration deadline = now() + limit;
  if (advance_until(holds, deadline)) return true;
  universe_.timeline.skip_to(deadline);
  return holds();
}

void World::stop() {
  Timeline& timeline = universe_.timeline;
  timeline.cancel_all();
  for (auto& [name, machine] : machines_) machine.crash();

  // Destructors may wait, for each other or for the failure of what they started.
  const auto is_running = [](const auto& entry) { return entry.second.running(); };
  for (auto left = universe_.options.most_steps_per_instant; left > 0; --left) {
    if (universe_.abandoned || std::ranges::none_of(machines_, is_running)) break;
    if (!timeline.step(Duration::max())) break;
  }
  timeline.cancel_all();
}

void World::after(Duration delay, std::function<void()> action) {
  universe_.timeline.after(delay, std::move(action));
}

bool World::advance_until(const std::function<bool()>& holds, Duration deadline) {
  invariant(!universe_.in_task, "a task waits, and does not advance the world");
  Timeline& timeline = universe_.timeline;
  for (throw_any_failure(); !holds(); throw_any_failure()) {
    if (pacer_ && !may_go_on(deadline)) continue;
    if (!timeline.step(deadline)) return false;
    if (timeline.steps_this_instant() > universe_.options.most_steps_per_instant) {
      universe_.fail(Failure::Kind::livelock, "livelock: tasks keep running, and no time passes");
    }
  }
  return true;
}

bool World::may_go_on(Duration deadline) {
  const Duration due = std::min(universe_.timeline.next_due(), deadline);
  return due <= now() || pacer_(due);
}

void World::throw_any_failure() {
  if (!universe_.failure) return;
  stop();
  throw Failure{*universe_.failure};
}

}  // namespace reprise::sim
