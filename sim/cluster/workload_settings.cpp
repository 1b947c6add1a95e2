#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// A run is too short to wait five minutes for news of added partitions. And a topic that is being
// recreated must not come back by itself, with other settings.
void add_workload_defaults(SettingValues& config) {
  config.emplace("metadata.max.age.ms", "2000");
  config.emplace("allow.auto.create.topics", "false");
}

}  // namespace

Result<client::ProducerSettings> producer_settings(SettingValues config) {
  add_workload_defaults(config);
  return client::load_producer_settings(config);
}

Result<client::ConsumerSettings> consumer_settings(SettingValues config) {
  add_workload_defaults(config);
  config.emplace("auto.offset.reset", "earliest");
  return client::load_consumer_settings(config);
}

}  // namespace reprise::sim
