#include "sim/cluster/plan.hpp"

#include <set>

namespace reprise::sim {

std::vector<std::string> groups_of(const Plan& plan) {
  std::set<std::string> groups;
  for (const ConsumerPlan* consumer : all_consumers(plan)) {
    if (consumer->group) groups.insert(*consumer->group);
  }
  if (plan.app && plan.app->group) groups.insert(*plan.app->group);
  return {groups.begin(), groups.end()};
}

std::vector<std::string> app_inputs_of(const Plan& plan) {
  std::set<std::string> topics;
  for (const DeliveryCheck& check : plan.checks) topics.insert(check.from);
  if (plan.checks.empty()) {
    for (const ProducerPlan& producer : plan.producers) topics.insert(producer.topic);
  }
  if (topics.empty() && !plan.topics.empty()) topics.insert(plan.topics.front().name);
  return {topics.begin(), topics.end()};
}

bool is_checked(const Plan& plan, const std::string& topic) {
  return std::ranges::any_of(plan.checks, [&](const DeliveryCheck& check) {
    return check.from == topic || check.to == topic;
  });
}

std::vector<std::string> transactional_ids_of(const Plan& plan) {
  std::set<std::string> ids;
  for (const ProducerPlan* producer : all_producers(plan)) {
    if (producer->is_transactional()) ids.insert(producer->config.at("transactional.id"));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace reprise::sim
