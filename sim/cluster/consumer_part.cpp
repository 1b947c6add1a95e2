#include <utility>

#include "sim/cluster/recording_consumer.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

void serve_as_member(RecordingConsumer& consumer, const ConsumerPlan& plan, bool commits,
                     Actor& self) {
  if (commits) consumer.on_revoked = [&consumer] { consumer.commit_progress(); };
  while (consumer.goes_on()) {
    std::vector<RecordingConsumer::Portion> portions = consumer.poll();
    if (commits && plan.commits_first) consumer.commit_progress();
    if (!portions.empty()) consumer.work();
    for (auto& [log, entries] : portions) {
      log->groups[*plan.group].work.push_back(
          {self.name(), self.world().now(), std::move(entries)});
    }
    if (commits && !plan.commits_first) consumer.commit_progress();
  }
  consumer.close();
}

}  // namespace

Actor::Part consumer_part(Cluster& cluster, const ConsumerPlan& plan) {
  const auto settings = consumer_settings(cluster.client_config(plan.config), plan.group).value();
  return [&cluster, plan, settings](const Env& env, Actor& self) {
    while (!self.stop_asked()) {
      RecordingConsumer consumer{env, cluster, self, plan, settings};
      if (plan.group) serve_as_member(consumer, plan, !settings.auto_commit, self);
      while (!plan.group && consumer.goes_on()) consumer.poll();
    }
  };
}

}  // namespace reprise::sim
