// The settings of groups and transactions, and of their coordinators.
#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "sim/cluster/workloads.hpp"
#include "sim/scenario/chaos.hpp"

namespace reprise::sim {
namespace {

void draw_coordinator_settings(Plan& plan, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    plan.config.emplace(name, pick(random, choices));
  };
  draw("offsets.topic.num.partitions", {"1", "1", "2"});
  draw("offsets.topic.segment.bytes", {"1024", "4096", "16384"});
  draw("offsets.commit.timeout.ms", {"500", "5000"});
  draw("offsets.retention.check.interval.ms", {"1000", "600000"});
  draw("group.initial.rebalance.delay.ms", {"0", "200"});
  draw("group.min.session.timeout.ms", {"0"});
  if (!plan.config.contains("group.consumer.heartbeat.interval.ms") &&
      !plan.config.contains("group.consumer.session.timeout.ms")) {
    draw("group.consumer.heartbeat.interval.ms", {"200", "400"});
    draw("group.consumer.session.timeout.ms", {"900", "2000"});
  }
  draw("transaction.state.log.num.partitions", {"1", "1", "2"});
  draw("transaction.state.log.segment.bytes", {"1024", "4096", "16384"});
  draw("transaction.abort.timed.out.transaction.cleanup.interval.ms", {"200", "1000"});
  draw("transaction.remove.expired.transaction.cleanup.interval.ms", {"1000"});
  draw("transactional.id.expiration.ms", {"1500", "604800000", "604800000"});

  // With two brokers the internal topics would keep one copy, and no disk could then be harmed.
  if (keeps_two_copies(plan)) draw_topic_default(plan.config, "min.insync.replicas", {"2"}, random);
}

void draw_member_timing(ConsumerPlan& member, bool draws_sessions, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    draw_setting(member, name, choices, random);
  };
  if (draws_sessions) {
    draw("heartbeat.interval.ms", {"200", "400"});
    draw("session.timeout.ms", {"900", "2000"});
  }
  if (member.work < std::chrono::milliseconds{300}) draw("max.poll.interval.ms", {"1200", "4000"});
  draw("default.api.timeout.ms", {"1000", "60000"});
  draw("max.poll.records", {"20", "500"});
}

// Members that speak both protocols make their group go back and forth between them.
void draw_group(Plan& plan, const std::string& group, Random& random) {
  std::vector<ConsumerPlan*> members = all_consumers(plan);
  std::erase_if(members, [&](const ConsumerPlan* one) { return one->group != group; });
  const bool has_strategy = std::ranges::any_of(members, [](const ConsumerPlan* one) {
    return one->config.contains("partition.assignment.strategy");
  });
  const std::uint64_t percent_modern = pick(random, {0U, 0U, 0U, 100U, 100U, 50U});
  const char* strategy = pick(random, {"range", "cooperative-sticky"});
  const bool is_static = random.one_in(4);

  for (int index = 0; ConsumerPlan * member : members) {
    const bool is_modern = random.below(100) < percent_modern;
    draw_setting(*member, "group.protocol", {is_modern ? "consumer" : "classic"}, random);
    draw_setting(*member, "group.remote.assignor", {"uniform", "range"}, random);
    if (!has_strategy) draw_setting(*member, "partition.assignment.strategy", {strategy}, random);
    if (is_static) member->config.emplace("group.instance.id", fmt::format("member-{}", index++));
    draw_member_timing(*member, plan.config.at("group.min.session.timeout.ms") == "0", random);
  }
  for (ConsumerPlan& consumer : plan.consumers) {
    if (consumer.group != group || consumer.commits_first || !random.one_in(4)) continue;
    draw_setting(consumer, "enable.auto.commit", {"true"}, random);
    draw_setting(consumer, "auto.commit.interval.ms", {"100", "700"}, random);
  }
}

void draw_transaction_settings(ProducerPlan& producer, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    draw_setting(producer, name, choices, random);
  };
  draw("transaction.version.max", {"1", "2"});
  draw("transaction.fence.strays", {"false", "false", "true"});
  draw("max.block.ms", {"1500", "60000"});
  if (producer.hold < std::chrono::milliseconds{300}) {
    draw("transaction.timeout.ms", {"900", "3000"});
  }
}

}  // namespace

void draw_coordination(Plan& plan, std::uint64_t seed) {
  const std::vector<std::string> groups = groups_of(plan);
  if (groups.empty() && !has_transactions(plan)) return;
  RandomStream for_brokers{seed, "chaos/coordinators"};
  draw_coordinator_settings(plan, for_brokers);
  for (const std::string& group : groups) {
    RandomStream random{seed, "chaos/group/" + group};
    draw_group(plan, group, random);
  }
  for (int i = 0; ProducerPlan * producer : all_producers(plan)) {
    RandomStream random{seed, fmt::format("chaos/transactions/{}", i++)};
    if (producer->is_transactional()) draw_transaction_settings(*producer, random);
  }
}

bool uses_old_transactions(const ProducerPlan& producer) {
  return producer.is_transactional() &&
         producer_settings(producer.config)->max_transaction_version == 1;
}

void spare_old_transactions(Plan& plan) {
  // Nobody knows which protocol an app has.
  if (plan.app && !plan.app->late_requests.has_value()) plan.app->late_requests = false;
  for (ProducerPlan* producer : all_producers(plan)) {
    if (!uses_old_transactions(*producer) || producer->late_requests.has_value()) continue;
    if (!producer_settings(producer->config)->fences_strays) producer->late_requests = false;
  }
}

}  // namespace reprise::sim
