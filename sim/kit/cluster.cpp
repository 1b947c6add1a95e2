#include <utility>

#include <reprise/cluster.hpp>

#include "sim/kit/inside_app.hpp"
#include "sim/kit/plan_reader.hpp"
#include "sim/kit/theatre.hpp"

namespace reprise::testkit::inline v1 {

struct Cluster::Parts {
  explicit Parts(const std::shared_ptr<Theatre>& made)
      : theatre(*made), context(made, client_defaults(made->stage.cluster())) {}

  Theatre& theatre;
  const Context context;
};

Cluster::Cluster(const Plan& plan, Program program)
    : parts_(std::make_unique<Parts>(std::make_shared<Theatre>(plan, std::move(program)))) {
  Theatre& theatre = parts_->theatre;
  theatre.advance([&] {
    theatre.world.run_for({});  // So that the test's own machine is up, whatever comes next.
    theatre.stage.await_opening();
  });
}

// What the program uses may be gone before the last client is.
Cluster::~Cluster() {
  parts_->theatre.is_over = true;
  parts_->theatre.world.stop();
}

const Context& Cluster::context() const {
  return parts_->context;
}

void Cluster::run_for(Milliseconds duration) {
  Theatre& theatre = parts_->theatre;
  theatre.advance([&] { theatre.world.run_for(duration); });
}

void Cluster::inflict(const Fault& fault) {
  Theatre& theatre = parts_->theatre;
  sim::Fault added = fault_of(fault, theatre.scenario, theatre.stage.cluster().present_topics());
  added.at += theatre.world.now();
  theatre.record->was_steered = true;
  theatre.advance([&] {
    theatre.stage.nemesis().add(added);
    theatre.world.run_for({});
  });
}

void Cluster::heal() {
  Theatre& theatre = parts_->theatre;
  theatre.record->was_steered = true;
  theatre.advance([&] { theatre.stage.nemesis().heal(); });
}

Outcome Cluster::finish() {
  Theatre& theatre = parts_->theatre;
  sim::Stage& stage = theatre.stage;
  const sim::Plan& plan = theatre.scenario.plan;
  std::vector<std::string> topics;
  topics.reserve(plan.topics.size());
  for (const sim::TopicPlan& topic : plan.topics) topics.push_back(topic.name);

  const auto play_to_the_end = [&] {
    theatre.world.run_for(plan.duration - theatre.world.now());
    stage.end_load();
    stage.see_apps_off([&] { return std::ranges::none_of(stage.apps(), &sim::Actor::running); });
    stage.wind_up(topics);
  };
  theatre.advance([&] {
    stage.attempt(play_to_the_end);
    theatre.is_over = true;
    theatre.record->result =
        sim::judge_trial(theatre.scenario, theatre.scenario.seed, stage.close());
  });
  return Outcome{theatre.record};
}

}  // namespace reprise::testkit::inline v1
