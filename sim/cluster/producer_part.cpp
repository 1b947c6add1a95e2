#include "sim/cluster/recording_producer.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

void send_burst(RecordingProducer& producer, const ProducerPlan& plan, const Actor& self) {
  for (std::int64_t i = 0; i < plan.burst && !self.stop_asked(); ++i) producer.send();
}

void produce_for_a_lifetime(const Env& env, RecordingProducer& producer, const ProducerPlan& plan,
                            Actor& self) {
  const Instant end = plan.lifetime ? env.clock.now() + *plan.lifetime : Instant::max();
  const auto mean_pause =
      static_cast<std::int64_t>(1e9 * static_cast<double>(plan.burst) / plan.rate);
  const bool is_transactional = plan.is_transactional();
  if (is_transactional) producer.init_transactions(self);
  while (env.clock.now() < end && (!is_transactional || producer.is_ready())) {
    if (!self.pause(env, Duration{env.random.between(0, 2 * mean_pause)})) break;
    if (is_transactional) producer.begin_transaction();
    send_burst(producer, plan, self);
    if (!is_transactional) continue;
    self.pause(env, Duration{env.random.between(0, 2 * plan.hold.count())});
    producer.end_transaction();
  }
  producer.flush();
}

}  // namespace

Actor::Part producer_part(Cluster& cluster, const ProducerPlan& plan, int index) {
  const auto settings = producer_settings(cluster.client_config(plan.config)).value();
  return [&cluster, plan, settings, index](const Env& env, Actor& self) {
    const Duration until_start = plan.start - cluster.world().now();
    if (until_start > Duration::zero()) self.pause(env, until_start);
    while (!self.stop_asked()) {
      RecordingProducer producer{env, cluster, plan, settings, index};
      produce_for_a_lifetime(env, producer, plan, self);
    }
  };
}

}  // namespace reprise::sim
