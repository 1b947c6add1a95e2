#include "net/admin/rebalance.hpp"

#include <optional>
#include <tuple>
#include <utility>

#include "core/base/text.hpp"

namespace reprise::admin {
namespace {

// A placement in the making, and what each broker would hold by it.
class Planner {
 public:
  Planner(const Placement& now, Racks brokers) : now_(now), racks_(std::move(brokers)) {
    for (const auto& [name, replicas] : now) {
      partitions_.push_back({&name, replicas, &topic_loads_[name.topic]});
      for (const NodeId replica : replicas) count(partitions_.back(), replica, 1);
    }
  }

  Result<void> empty_out(NodeId leaving) {
    for (Partition& partition : partitions_) {
      if (!is_among(leaving, partition.replicas)) continue;
      const std::optional<NodeId> heir = best_heir(partition, leaving);
      if (!heir) {
        return fail(ErrorCode::invalid_replication_factor,
                    "every other live broker has a replica of {} already; add a broker first",
                    quote(to_string(*partition.name)));
      }
      move(partition, leaving, *heir);
    }
    return {};
  }

  // Evening out never crowds a rack, but may open the way to an emptier one.
  void rebalance() {
    spread_over_racks();
    do {
      while (even_out_once()) continue;
    } while (spread_over_racks());
    while (even_out_leaders()) continue;
  }

  Placement changes() const {
    Placement changed;
    for (const Partition& one : partitions_) {
      if (one.replicas != now_.at(*one.name)) changed[*one.name] = one.replicas;
    }
    return changed;
  }

 private:
  using Loads = std::map<NodeId, std::int64_t>;

  struct Partition {
    const TopicPartition* name;
    std::vector<NodeId> replicas;
    Loads* topic_loads;
  };

  void count(Partition& partition, NodeId broker, std::int64_t change) {
    loads_[broker] += change;
    (*partition.topic_loads)[broker] += change;
  }

  void move(Partition& partition, NodeId from, NodeId to) {
    std::ranges::replace(partition.replicas, from, to);
    count(partition, from, -1);
    count(partition, to, 1);
  }

  // How many others would share a rack with the replica of `from`, if that were on `place`.
  std::int64_t rack_mates(const Partition& partition, NodeId from, NodeId place) const {
    const std::string& rack = racks_.at(place);
    return std::ranges::count_if(partition.replicas, [&](NodeId other) {
      const auto known = racks_.find(other);
      return other != from && known != racks_.end() && known->second == rack;
    });
  }

  std::optional<NodeId> best_heir(const Partition& partition, NodeId from) {
    const auto cost = [&](NodeId heir) {
      return std::tuple{rack_mates(partition, from, heir), loads_[heir],
                        (*partition.topic_loads)[heir]};
    };
    std::optional<NodeId> best;
    for (const auto& [broker, rack] : racks_) {
      if (is_among(broker, partition.replicas)) continue;
      if (!best || cost(broker) < cost(*best)) best = broker;
    }
    return best;
  }

  bool spread_over_racks() {
    bool has_moved = false;
    for (Partition& partition : partitions_) {
      while (spread_once(partition)) has_moved = true;
    }
    return has_moved;
  }

  bool spread_once(Partition& partition) {
    for (const NodeId from : fullest_first(partition.replicas)) {
      const std::optional<NodeId> heir = best_heir(partition, from);
      if (heir && rack_mates(partition, from, *heir) < rack_mates(partition, from, from)) {
        move(partition, from, *heir);
        return true;
      }
    }
    return false;
  }

  std::vector<NodeId> fullest_first(std::vector<NodeId> brokers) {
    std::ranges::sort(brokers, {}, [&](NodeId one) { return std::pair{-loads_[one], one}; });
    return brokers;
  }

  // From the fullest to the emptiest, so that no replica makes way for another.
  bool even_out_once() {
    std::vector<NodeId> brokers;
    brokers.reserve(racks_.size());
    for (const auto& [broker, rack] : racks_) brokers.push_back(broker);
    brokers = fullest_first(std::move(brokers));
    for (const NodeId from : brokers) {
      for (auto to = brokers.rbegin(); loads_[from] - loads_[*to] > 1; ++to) {
        Partition* partition = best_to_move(from, *to);
        if (partition == nullptr) continue;
        move(*partition, from, *to);
        return true;
      }
    }
    return false;
  }

  // Of the topic that is the most uneven between the two.
  Partition* best_to_move(NodeId from, NodeId to) {
    Partition* best = nullptr;
    std::int64_t best_surplus = 0;
    for (Partition& one : partitions_) {
      if (!is_among(from, one.replicas) || is_among(to, one.replicas)) continue;
      const std::int64_t surplus = (*one.topic_loads)[from] - (*one.topic_loads)[to];
      if (best != nullptr && surplus <= best_surplus) continue;
      if (rack_mates(one, from, to) > rack_mates(one, from, from)) continue;
      best = &one;
      best_surplus = surplus;
    }
    return best;
  }

  bool even_out_leaders() {
    Loads leads;
    for (const Partition& one : partitions_) ++leads[one.replicas.front()];
    bool has_changed = false;
    for (Partition& one : partitions_) {
      NodeId& first = one.replicas.front();
      NodeId& idlest =
          *std::ranges::min_element(one.replicas, {}, [&](NodeId id) { return leads[id]; });
      if (leads[first] - leads[idlest] <= 1) continue;
      --leads[first];
      ++leads[idlest];
      std::swap(first, idlest);
      has_changed = true;
    }
    return has_changed;
  }

  const Placement& now_;
  const Racks racks_;
  Loads loads_;
  std::map<std::string, Loads> topic_loads_;
  std::vector<Partition> partitions_;
};

}  // namespace

Result<Placement> plan_rebalance(const Placement& now, const Racks& brokers) {
  for (const auto& [name, replicas] : now) {
    if (replicas.empty()) {
      return fail(ErrorCode::replica_not_available, "{} has no replica", quote(to_string(name)));
    }
    for (const NodeId replica : replicas) {
      if (brokers.contains(replica)) continue;
      return fail(ErrorCode::broker_not_available,
                  "broker {} is down; start it or decommission it first", replica);
    }
  }
  Planner planner{now, brokers};
  planner.rebalance();
  return planner.changes();
}

Result<Placement> plan_decommission(const Placement& now, Racks brokers, NodeId leaving) {
  brokers.erase(leaving);
  Planner planner{now, std::move(brokers)};
  TRY(planner.empty_out(leaving));
  return planner.changes();
}

}  // namespace reprise::admin
