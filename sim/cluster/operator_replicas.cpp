// What the operator does to replicas and their leaders.
#include <algorithm>

#include <fmt/format.h>

#include "net/client/persist.hpp"
#include "sim/cluster/operator.hpp"

namespace reprise::sim {
namespace {

constexpr std::array throttled_lists{"leader.replication.throttled.replicas",
                                     "follower.replication.throttled.replicas"};

// The live brokers, or all if those are too few; from the one that holds least of the topic.
std::vector<NodeId> brokers_in_turn(const Image& image, const client::TopicLayout& layout,
                                    std::size_t needed) {
  std::vector<NodeId> brokers;
  for (const auto& [id, broker] : image.brokers()) brokers.push_back(id);
  const auto is_live = [&](NodeId id) { return image.broker(id)->is_live(); };
  if (std::cmp_greater_equal(std::ranges::count_if(brokers, is_live), needed)) {
    std::erase_if(brokers, std::not_fn(is_live));
  }
  const auto burden = [&](NodeId id) {
    std::pair<std::int64_t, std::int64_t> held_and_preferred;
    for (const client::Members& members : layout.members) {
      held_and_preferred.first += std::ranges::count(members.replicas, id);
      if (!members.replicas.empty() && members.replicas.front() == id) ++held_and_preferred.second;
    }
    return held_and_preferred;
  };
  std::ranges::rotate(brokers, std::ranges::min_element(brokers, {}, burden));
  return brokers;
}

// Each partition keeps the number of replicas that it had before any move that is under way.
Result<std::vector<std::vector<NodeId>>> spread(client::Admin& admin, Cluster& cluster,
                                                const std::string& topic) {
  const client::TopicLayout layout = TRY(admin.describe_topic(topic));
  std::vector<std::size_t> counts;
  counts.reserve(layout.members.size());
  for (const client::Members& members : layout.members) counts.push_back(members.replicas.size());
  for (const client::Reassignment& move : TRY(admin.list_reassignments())) {
    const auto index = static_cast<std::size_t>(move.partition.partition);
    if (move.partition.topic != topic || index >= counts.size()) continue;
    counts[index] = move.replicas.size() - move.adding.size();
  }

  const std::vector<NodeId> brokers =
      brokers_in_turn(cluster.image(), layout, std::ranges::max(counts));
  std::vector<std::vector<NodeId>> placement(counts.size());
  for (std::size_t index = 0; index < counts.size(); ++index) {
    for (std::size_t rank = 0; rank < std::min(counts[index], brokers.size()); ++rank) {
      placement[index].push_back(brokers[(index + rank) % brokers.size()]);
    }
  }
  return placement;
}

}  // namespace

Result<void> Operator::reassign(const Topic& topic, const Fault& fault) {
  await_brokers();
  std::vector<std::vector<NodeId>> placement;
  if (fault.to.empty()) {
    placement = TRY(client::persist(*env_, [&] { return spread(*admin_, cluster_, fault.topic); }));
  } else {
    std::vector<NodeId> brokers;
    brokers.reserve(fault.to.size());
    for (const std::int64_t id : fault.to) brokers.push_back({static_cast<std::int32_t>(id)});
    placement.assign(static_cast<std::size_t>(topic.plan.partitions), brokers);
  }

  watches_moves_ = true;
  if (fault.bandwidth) TRY(throttle(topic, *fault.bandwidth));
  for (const TopicPartition& partition : partitions_of(topic, fault)) {
    const auto index = static_cast<std::size_t>(partition.partition);
    if (index >= placement.size()) break;
    const std::vector<NodeId>& replicas = placement[index];
    cluster_.note(fmt::format("the operator moves {} to broker{} {}", to_string(partition),
                              replicas.size() == 1 ? "" : "s", fmt::join(replicas, ", ")));
    TRY(client::persist(*env_, [&] { return admin_->reassign(partition, replicas); }));
  }
  return {};
}

Result<void> Operator::throttle(const Topic& topic, std::int64_t bytes_a_second) {
  cluster_.note(fmt::format("the operator throttles the copying of {} to {} bytes a second",
                            topic.plan.name, bytes_a_second));
  const std::string rate = fmt::to_string(bytes_a_second);
  const SettingValues rates{{"leader.replication.throttled.rate", rate},
                            {"follower.replication.throttled.rate", rate}};
  TRY(client::persist(*env_, [&] { return admin_->set_broker_config({}, rates); }));

  throttled_topics_.insert(topic.plan.name);
  SettingValues lists;
  for (const char* name : throttled_lists) lists[name] = "*";
  return client::persist(*env_, [&] { return admin_->set_topic_config(topic.plan.name, lists); });
}

Result<void> Operator::cancel_moves(const Topic& topic, const Fault& fault) {
  for (const TopicPartition& partition : partitions_of(topic, fault)) {
    cluster_.note("the operator cancels any move of " + to_string(partition));
    TRY(done_if(ErrorCode::no_reassignment_in_progress,
                client::persist(*env_, [&] { return admin_->cancel_reassignment(partition); })));
  }
  return {};
}

// Succeeds once no move is under way, and no throttle is left.
Result<void> Operator::look_after_moves() {
  const bool moving = !TRY(admin_->list_reassignments()).empty();
  while (!throttled_topics_.empty() && (healed_ || !moving)) {
    const TopicPlan& topic = topics_.at(*throttled_topics_.begin()).plan;
    SettingValues lists;
    for (const char* name : throttled_lists) {
      lists[name] = topic.config.contains(name) ? topic.config.at(name) : "";
    }
    TRY(admin_->set_topic_config(topic.name, lists));
    throttled_topics_.erase(topic.name);
  }
  if (moving) return Error{ErrorCode::reassignment_in_progress, "replicas are moving"};
  cluster_.note("no replicas are moving any more", Event::Role::remedy);
  return {};
}

// That there is nobody to elect is an answer, however retriable Kafka calls it.
Result<void> Operator::elect(const Topic& topic, const Fault& fault) {
  const auto type = fault.unclean ? wire::ElectionType::unclean : wire::ElectionType::preferred;
  for (const TopicPartition& partition : partitions_of(topic, fault)) {
    cluster_.note(fmt::format("the operator asks for {} election for {}",
                              fault.unclean ? "an unclean" : "a preferred", to_string(partition)));
    TRY(client::persist(*env_, [&]() -> Result<void> {
      Result<void> elected = admin_->elect_leader(partition, type);
      if (elected.code() != ErrorCode::preferred_leader_not_available &&
          elected.code() != ErrorCode::eligible_leaders_not_available) {
        return elected;
      }
      cluster_.note("the operator is refused: " + elected.error().message);
      return {};
    }));
  }
  return {};
}

}  // namespace reprise::sim
