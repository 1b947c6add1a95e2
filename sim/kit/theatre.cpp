#include "sim/kit/theatre.hpp"

#include <stdexcept>
#include <utility>

#include "core/env/wait.hpp"
#include "sim/kit/inside_app.hpp"
#include "sim/kit/plan_reader.hpp"

namespace reprise::testkit {

Theatre::Theatre(const Plan& plan, Program code)
    : record(std::make_shared<Outcome::Parts>(Outcome::Parts{plan})),
      scenario(scenario_of(plan, code != nullptr)),
      program(std::move(code)),
      stage(scenario.plan, {plan.seed, {}, sim::keeper_of(record->log)},
            {std::bind_front(&Theatre::play_app, this)}) {
  world.machine("test").boot([this](const Env& env) {
    env_ = &env;
    Signal never;
    wait(env, never, [] { return false; });
  });
}

void Theatre::advance(const std::function<void()>& steps) {
  if (is_over) throw std::logic_error{"the run is over"};
  steps();
  if (stray) std::rethrow_exception(std::exchange(stray, nullptr));
}

void Theatre::run(const Job& job) {
  refuse_unless_may_wait();
  if (world.in_task()) return job(*env_);  // From a listener.
  record->was_steered = true;
  advance([&] { run_as_task(job); });
}

void Theatre::post(Job job) {
  if (is_over) throw std::logic_error{"the run is over"};
  job(*env_);
}

// A world that has been stopped has no task left to wait for. One that has failed may still have.
void Theatre::dispose(const std::function<void()>& destroy) noexcept {
  try {
    if (world.failure()) return;
    if (is_over || world.in_task()) return destroy();
    run_as_task([&](const Env& /*env*/) { destroy(); });
  } catch (...) {
    return;  // The world has failed, and says so again at its next step.
  }
}

void Theatre::play_app(const Env& env, sim::Actor& self) {
  std::size_t index = 0;
  while (&stage.apps()[index] != &self) ++index;
  play_program(env, self, static_cast<int>(index), stage.cluster(), program, stray);
}

void Theatre::run_as_task(const Job& job) {
  bool is_done = false;
  std::exception_ptr thrown;
  env_->tasks.spawn([&] {
    try {
      job(*env_);
    } catch (...) {
      thrown = std::current_exception();
    }
    is_done = true;
  });
  world.run_until([&] { return is_done; });
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace reprise::testkit
