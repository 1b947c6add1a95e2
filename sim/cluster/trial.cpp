#include "sim/cluster/trial.hpp"

#include "sim/cluster/stage.hpp"

namespace reprise::sim {

Trial run_trial(const Plan& plan, const TrialOptions& options) {
  Stage stage{plan, options};
  stage.attempt([&] {
    stage.cluster().world().run_for(plan.duration);
    stage.end_load();
    stage.wind_up();
  });
  return stage.close();
}

}  // namespace reprise::sim
