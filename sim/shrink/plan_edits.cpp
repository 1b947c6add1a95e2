#include "sim/shrink/plan_edits.hpp"

#include <algorithm>
#include <functional>

namespace reprise::sim {
namespace {

// Changes a target to suit the edited plan, or returns false if it is gone.
using Retarget = std::function<bool(Target&)>;

void retarget_list(std::vector<Target>& targets, const Retarget& retarget) {
  std::vector<Target> kept;
  for (Target& target : targets) {
    if (retarget(target)) kept.push_back(std::move(target));
  }
  targets = std::move(kept);
}

bool retarget_fault(Fault& fault, const Retarget& retarget) {
  const bool had_other_ends = !fault.with.empty();
  const bool had_groups = !fault.groups.empty();
  retarget_list(fault.with, retarget);
  retarget_list(fault.bridge, retarget);
  for (std::vector<Target>& group : fault.groups) retarget_list(group, retarget);
  std::erase_if(fault.groups, [](const std::vector<Target>& group) { return group.empty(); });

  if (fault.on && fault.on->node && !retarget(*fault.on->node)) return false;
  if (had_groups) return fault.groups.size() >= 2;
  const bool splits = fault.kind == FaultKind::isolate || fault.kind == FaultKind::partition;
  if (had_other_ends && fault.with.empty() && !splits) return false;
  return is_operators(fault.kind) || retarget(fault.target);
}

void retarget_faults(Plan& plan, const Retarget& retarget) {
  std::vector<Fault> kept;
  for (Fault& fault : plan.faults) {
    if (retarget_fault(fault, retarget)) kept.push_back(std::move(fault));
  }
  plan.faults = std::move(kept);
}

Retarget closing_gap(Target::Kind kind, std::int64_t gone) {
  return [=](Target& target) {
    if (target.kind != kind || target.number < gone) return true;
    return target.number-- != gone;
  };
}

void drop_idle_coordinators(Plan& plan) {
  const std::vector<std::string> groups = groups_of(plan);
  const std::vector<std::string> ids = transactional_ids_of(plan);
  retarget_faults(plan, [&](const Target& target) {
    if (target.kind == Target::Kind::coordinator) return std::ranges::count(groups, target.key) > 0;
    return target.kind != Target::Kind::txn_coordinator || std::ranges::count(ids, target.key) > 0;
  });
}

}  // namespace

Plan without_faults(Plan plan, std::size_t first, std::size_t count) {
  const auto place = [&](std::size_t index) {
    return plan.faults.begin() + static_cast<std::ptrdiff_t>(std::min(index, plan.faults.size()));
  };
  plan.faults.erase(place(first), place(first + count));
  return plan;
}

Plan without_client(Plan plan, Target::Kind kind, std::int64_t index) {
  if (kind == Target::Kind::producer) plan.producers.erase(plan.producers.begin() + index);
  if (kind == Target::Kind::consumer) plan.consumers.erase(plan.consumers.begin() + index);
  if (kind == Target::Kind::pipeline) plan.pipelines.erase(plan.pipelines.begin() + index);
  retarget_faults(plan, closing_gap(kind, index));
  drop_idle_coordinators(plan);
  return plan;
}

Plan without_topic(Plan plan, const std::string& name) {
  for (std::int64_t index = std::ssize(plan.producers) - 1; index >= 0; --index) {
    if (plan.producers.begin()[index].topic != name) continue;
    plan = without_client(plan, Target::Kind::producer, index);
  }
  for (std::int64_t index = std::ssize(plan.consumers) - 1; index >= 0; --index) {
    if (plan.consumers.begin()[index].topic != name) continue;
    plan = without_client(plan, Target::Kind::consumer, index);
  }
  for (std::int64_t index = std::ssize(plan.pipelines) - 1; index >= 0; --index) {
    const PipelinePlan& pipeline = plan.pipelines.begin()[index];
    if (pipeline.input.topic != name && pipeline.output.topic != name) continue;
    plan = without_client(plan, Target::Kind::pipeline, index);
  }
  std::erase_if(plan.auditors, [&](const AuditorPlan& auditor) { return auditor.topic == name; });
  std::erase_if(plan.topics, [&](const TopicPlan& topic) { return topic.name == name; });
  std::erase_if(plan.faults, [&](const Fault& fault) { return fault.topic == name; });
  retarget_faults(plan, [&](const Target& target) {
    return !names_partition(target) || target.partition.topic != name;
  });
  return plan;
}

Plan without_node(Plan plan, std::int64_t id) {
  --(id <= plan.brokers ? plan.brokers : plan.controllers);
  if (plan.voters) plan.voters = std::min(*plan.voters, plan.brokers);
  plan.racks = std::min(plan.racks, plan.brokers);
  for (TopicPlan& topic : plan.topics) {
    if (topic.replicas) topic.replicas = std::min(*topic.replicas, plan.brokers);
  }
  for (Fault& fault : plan.faults) {
    std::erase(fault.to, id);
    for (std::int64_t& broker : fault.to) broker -= broker > id ? 1 : 0;
  }
  retarget_faults(plan, closing_gap(Target::Kind::broker, id));
  return plan;
}

Plan with_partitions(Plan plan, const std::string& topic, std::int64_t partitions) {
  const auto last = static_cast<std::int32_t>(partitions - 1);
  std::ranges::find(plan.topics, topic, &TopicPlan::name)->partitions = partitions;
  for (Fault& fault : plan.faults) {
    if (fault.topic == topic && fault.partition > last) fault.partition = last;
  }
  retarget_faults(plan, [&](Target& target) {
    TopicPartition& aim = target.partition;
    if (aim.topic == topic) aim.partition = std::min(aim.partition, last);
    return true;
  });
  return plan;
}

Plan ending_at(Plan plan, Duration end) {
  plan.duration = end;
  std::erase_if(plan.faults, [&](const Fault& fault) { return fault.at >= end; });
  for (ProducerPlan* producer : all_producers(plan)) {
    producer->start = std::min(producer->start, end);
  }
  return plan;
}

}  // namespace reprise::sim
