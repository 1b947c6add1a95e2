#include "sim/cluster/plan.hpp"

#include <set>

namespace reprise::sim {

std::vector<std::string> groups_of(const Plan& plan) {
  std::set<std::string> groups;
  for (const ConsumerPlan* consumer : all_consumers(plan)) {
    if (consumer->group) groups.insert(*consumer->group);
  }
  return {groups.begin(), groups.end()};
}

std::vector<std::string> transactional_ids_of(const Plan& plan) {
  std::set<std::string> ids;
  for (const ProducerPlan* producer : all_producers(plan)) {
    if (producer->is_transactional()) ids.insert(producer->config.at("transactional.id"));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace reprise::sim
