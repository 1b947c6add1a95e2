#include "core/replica/upkeep.hpp"

#include <utility>

#include "core/env/wait.hpp"

namespace reprise {

Upkeep::Upkeep(const Env& env, FollowerId self, FindReplica find, AskController ask)
    : env_(env), self_(self), find_(std::move(find)), ask_(std::move(ask)), tasks_(env) {
  tasks_.spawn([this] { keep_repairing(); });
  tasks_.spawn([this] { keep_proposing(); });
  tasks_.spawn([this] { keep_reporting_damage(); });
}

void Upkeep::on_change(const Replica& replica) {
  if (replica.needs_repair()) to_repair_.add(replica.id());
  if (replica.has_isr_proposal()) to_propose_.add(replica.id());
  if (replica.has_damage_to_report()) to_report_.add(replica.id());
}

void Upkeep::report_absent(const PartitionId& partition) {
  to_report_.add(partition);
}

void Upkeep::keep_repairing() {
  for (;;) {
    std::vector<std::shared_ptr<Replica>> replicas;
    for (const PartitionId& partition : to_repair_.take(env_)) {
      if (std::shared_ptr<Replica> replica = find_(partition)) replicas.push_back(replica);
    }
    const auto repair = [&](std::size_t i) {
      replicas[i]->repair();
      return Result<void>{};
    };
    run_concurrently(env_, replicas.size(), repair).value();
  }
}

void Upkeep::keep_proposing() {
  for (;;) {
    const std::set<PartitionId> partitions = to_propose_.take(env_);
    ChangeIsrs change{self_.node, self_.epoch};
    for (const PartitionId& partition : partitions) {
      const std::shared_ptr<Replica> replica = find_(partition);
      if (!replica || !replica->has_isr_proposal()) continue;
      change.proposals.push_back(replica->isr_proposal());
    }
    if (!change.proposals.empty()) tell_controller(std::move(change), partitions, to_propose_);
  }
}

void Upkeep::keep_reporting_damage() {
  for (;;) {
    const std::set<PartitionId> partitions = to_report_.take(env_);
    ReportDamage change{self_.node, self_.epoch};
    std::vector<std::shared_ptr<Replica>> damaged;
    for (const PartitionId& partition : partitions) {
      const std::shared_ptr<Replica> replica = find_(partition);
      if (replica && !replica->has_damage_to_report()) continue;
      change.partitions.push_back(partition);
      if (replica) damaged.push_back(replica);
    }
    if (change.partitions.empty()) continue;
    if (!tell_controller(std::move(change), partitions, to_report_)) continue;
    for (const auto& replica : damaged) replica->on_damage_reported();
  }
}

// After a failure, the partitions are looked at again: there may be nothing left to tell.
bool Upkeep::tell_controller(Change change, const std::set<PartitionId>& partitions,
                             Backlog& backlog) {
  constexpr std::chrono::milliseconds pause{200};
  const Result<void> told = ask_(std::move(change));
  if (told) return true;
  env_.log.debug("cannot tell the controller: {}", told.error().message);
  sleep_for(env_, pause);
  for (const PartitionId& partition : partitions) backlog.add(partition);
  return false;
}

void Upkeep::Backlog::add(const PartitionId& partition) {
  if (partitions_.insert(partition).second) added_.notify();
}

std::set<PartitionId> Upkeep::Backlog::take(const Env& env) {
  wait(env, added_, [&] { return !partitions_.empty(); });
  return std::exchange(partitions_, {});
}

}  // namespace reprise
