#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "net/api/executor.hpp"
#include "sim/cluster/stage.hpp"
#include "sim/kit/outcome_parts.hpp"

namespace reprise::testkit {

// A stage with the user's program on it, and the test's own body as one more client. Clients keep
// it alive, so that they can be destroyed after their Cluster.
class Theatre final : public Executor {
 public:
  Theatre(const Plan& plan, Program code);

  // Takes steps that may advance the world, and then throws what the program has left.
  void advance(const std::function<void()>& steps);

  void run(const Job& job) override;
  void post(Job job) override;
  void dispose(const std::function<void()>& destroy) noexcept override;

  const std::shared_ptr<Outcome::Parts> record;
  const sim::Scenario scenario;
  const Program program;
  std::exception_ptr stray;
  sim::Stage stage;
  sim::World& world = stage.cluster().world();
  bool is_over = false;

 private:
  void play_app(const Env& env, sim::Actor& self);
  void run_as_task(const Job& job);

  const Env* env_ = nullptr;
};

}  // namespace reprise::testkit
