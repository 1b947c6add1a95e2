#include "sim/cluster/narration.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "sim/check/log_view.hpp"

namespace reprise::sim {
namespace {

// "broker 1", "brokers 1, 2"
std::string list_brokers(const std::vector<NodeId>& ids) {
  if (ids.empty()) return "nobody";
  return fmt::format("broker{} {}", ids.size() == 1 ? "" : "s", fmt::join(ids, ", "));
}

std::vector<NodeId> all_but(std::vector<NodeId> ids, const std::vector<NodeId>& others) {
  std::erase_if(ids, [&](NodeId id) { return is_among(id, others); });
  return ids;
}

std::optional<std::string> narrate_broker(const BrokerImage* before, const BrokerImage& after) {
  if (before == nullptr) return fmt::format("broker {} joins the cluster", after.id);
  if (before->directory != after.directory) {
    return fmt::format("broker {} rejoins with an empty disk", after.id);
  }
  if (before->epoch != after.epoch) return fmt::format("broker {} rejoins", after.id);
  if (before->status == after.status) return std::nullopt;
  if (after.status == BrokerStatus::stopped) return fmt::format("broker {} hands over", after.id);
  if (after.is_live()) return fmt::format("the controller hears from broker {} again", after.id);
  return fmt::format("the controller fences broker {}", after.id);
}

std::optional<std::string> narrate_leader(const std::string& log, const PartitionState& before,
                                          const PartitionState& after) {
  if (before.leader == after.leader) return std::nullopt;
  if (!after.leader.known()) return fmt::format("{} is left without a leader", log);
  const bool is_safe =
      is_among(after.leader, before.isr) || is_among(after.leader, before.eligible);
  const char* remark = is_among(after.leader, before.last_eligible) ? ", as it has the most"
                                                                    : ", though it is not in sync";
  const bool had_a_choice = !is_safe && !before.leader.known();
  return fmt::format("the controller makes broker {} leader of {}, epoch {}{}", after.leader, log,
                     after.leader_epoch, had_a_choice ? remark : "");
}

std::optional<std::string> narrate_isr(const std::string& log, const PartitionState& before,
                                       const PartitionState& after) {
  const bool shrinks = !all_but(before.isr, after.isr).empty();
  const bool grows = !all_but(after.isr, before.isr).empty();
  if (!shrinks && !grows) return std::nullopt;
  std::vector<NodeId> isr = after.isr;
  std::ranges::sort(isr);
  const char* one_way = grows ? "grows" : "shrinks";
  const bool is_short = !isr.empty() && std::ssize(isr) < after.min_isr;
  return fmt::format("the ISR of {} {} to {}{}", log, shrinks && grows ? "changes" : one_way,
                     list_brokers(isr), is_short ? ", too few for acks=all" : "");
}

std::optional<std::string> narrate_move(const std::string& log, const PartitionState& before,
                                        const PartitionState& after) {
  if (before.replicas == after.replicas && before.removing == after.removing) return std::nullopt;
  const bool is_moving = !after.adding.empty() || !after.removing.empty();
  return fmt::format("{} {} {}", log, is_moving ? "begins to move to" : "is now on",
                     list_brokers(all_but(after.replicas, after.removing)));
}

void narrate_topic(Time now, const TopicImage* before, const TopicImage& after,
                   std::vector<Event>& events) {
  for (std::int32_t index = 0; const PartitionState* state = after.partition(index); ++index) {
    const PartitionState* old = before == nullptr ? nullptr : before->partition(index);
    if (old != nullptr && *old == *state) continue;
    const std::string log = to_string(TopicPartition{after.name, index});
    if (old == nullptr) {
      events.push_back(
          {now, fmt::format("{} is created on {}", log, list_brokers(state->replicas)), log});
      continue;
    }
    const auto tell = [&](const std::optional<std::string>& sentence, Event::Role role) {
      if (sentence) events.push_back({now, *sentence, log, role});
    };
    const bool shrinks = !all_but(old->isr, state->isr).empty();
    tell(narrate_leader(log, *old, *state), Event::Role::election);
    tell(narrate_isr(log, *old, *state), shrinks ? Event::Role::shrinkage : Event::Role::routine);
    tell(narrate_move(log, *old, *state), Event::Role::routine);
  }
}

}  // namespace

std::vector<Event> narrate_changes(Time now, const Image& before, const Image& after) {
  std::vector<Event> events;
  for (const auto& [id, broker] : after.brokers()) {
    const auto sentence = narrate_broker(before.broker(id), broker);
    if (sentence) events.push_back({now, *sentence});
  }
  for (const auto& [name, topic] : after.topics()) {
    narrate_topic(now, before.topic(topic.id), topic, events);
  }
  return events;
}

std::optional<std::string> narrate_fact(const std::string& node, const std::string& log,
                                        const Fact& fact, Offset end) {
  if (fact.kind == Fact::Kind::damaged) return fmt::format("{} finds {} damaged", node, log);
  if (fact.kind == Fact::Kind::restarted) {
    return fmt::format("{} copies {} afresh, from offset {}", node, log, fact.offset);
  }
  if (fact.offset >= end) return std::nullopt;
  const std::string offsets = describe_offsets(fact.offset, end - 1);
  if (fact.kind == Fact::Kind::cut) return fmt::format("{} truncates {} of {}", node, offsets, log);
  if (fact.kind != Fact::Kind::recovered) return std::nullopt;
  return fmt::format("{} recovers {} without {}", node, log, offsets);
}

}  // namespace reprise::sim
