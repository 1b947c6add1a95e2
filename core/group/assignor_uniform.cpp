// Topics with the same subscribers form a pool, within which one partition is as good as another.
// The assignor first settles how many of each pool each member gets, and only then which.
#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <utility>

#include "core/group/assignor.hpp"

namespace reprise {
namespace {

// A few rounds settle any usual group. Subscriptions that overlap in a long chain pass partitions
// along one link at a time, and are left less than even rather than hold up the broker.
constexpr std::size_t most_seats_to_visit = 4'000'000;

// A member's place in a pool.
struct Seat {
  std::size_t member = 0;
  std::vector<PartitionId> partitions;
  // How many it is to have.
  std::size_t share = 0;
};

struct TopicPool {
  std::vector<Seat> seats;
  std::vector<PartitionId> unassigned;
};

// A member's share of all pools, and its seat in the pool at hand.
using LoadAndSeat = std::pair<std::size_t, std::size_t>;
using LightestFirst = std::priority_queue<LoadAndSeat, std::vector<LoadAndSeat>, std::greater<>>;
using HeaviestFirst = std::priority_queue<LoadAndSeat>;

class UniformAssignor {
 public:
  UniformAssignor(std::span<const TopicToAssign> topics,
                  std::span<const PartitionSet* const> before)
      : loads_(before.size()) {
    form_pools(topics, before);
  }

  std::vector<PartitionSet> assign() {
    for (TopicPool& pool : pools_) share_out_unassigned(pool);
    even_out();

    std::vector<PartitionSet> assigned(loads_.size());
    for (TopicPool& pool : pools_) {
      take_back_surplus(pool);
      deal(pool);
      for (const Seat& seat : pool.seats) {
        assigned[seat.member].insert(seat.partitions.begin(), seat.partitions.end());
      }
    }
    return assigned;
  }

 private:
  void form_pools(std::span<const TopicToAssign> topics,
                  std::span<const PartitionSet* const> before) {
    std::map<PartitionId, std::size_t> holders;
    for (std::size_t member = 0; member < before.size(); ++member) {
      for (const PartitionId& partition : *before[member]) holders.emplace(partition, member);
    }

    // Those with the fewest subscribers come first, because they have the least choice.
    std::map<std::pair<std::size_t, std::vector<std::size_t>>, TopicPool> pools;
    for (const TopicToAssign& topic : topics) {
      TopicPool& pool = pools[{topic.subscribers.size(), topic.subscribers}];
      if (pool.seats.empty()) {
        for (const std::size_t member : topic.subscribers) pool.seats.push_back({.member = member});
      }
      for (std::int32_t index = 0; index < topic.partitions; ++index) {
        add_partition(pool, {topic.id, index}, holders);
      }
    }
    pools_.reserve(pools.size());
    for (auto& [subscribers, pool] : pools) pools_.push_back(std::move(pool));
  }

  void add_partition(TopicPool& pool, const PartitionId& partition,
                     const std::map<PartitionId, std::size_t>& holders) {
    if (const auto holder = holders.find(partition); holder != holders.end()) {
      const auto seat = std::ranges::lower_bound(pool.seats, holder->second, {}, &Seat::member);
      if (seat != pool.seats.end() && seat->member == holder->second) {
        seat->partitions.push_back(partition);
        raise_share(*seat);
        return;
      }
    }
    pool.unassigned.push_back(partition);
  }

  void share_out_unassigned(TopicPool& pool) {
    LightestFirst takers = takers_of(pool);
    for (std::size_t left = pool.unassigned.size(); left > 0; --left) give_one(pool, takers);
  }

  // Evening out one pool may upset another that has members in common with it.
  void even_out() {
    std::size_t visited = 0;
    for (bool has_moved = true; has_moved && visited < most_seats_to_visit;) {
      has_moved = false;
      for (TopicPool& pool : pools_) {
        has_moved |= even_out(pool);
        visited += pool.seats.size();
      }
    }
  }

  // No giver becomes a taker here, nor a taker a giver, so each queue may ignore the other's moves.
  bool even_out(TopicPool& pool) {
    LightestFirst takers = takers_of(pool);
    HeaviestFirst givers;
    for (std::size_t at = 0; at < pool.seats.size(); ++at) {
      if (pool.seats[at].share > 0) givers.emplace(loads_[pool.seats[at].member], at);
    }

    bool has_moved = false;
    while (!givers.empty() && givers.top().first >= takers.top().first + 2) {
      const std::size_t at = givers.top().second;
      Seat& giver = pool.seats[at];
      givers.pop();
      --giver.share;
      --loads_[giver.member];
      if (giver.share > 0) givers.emplace(loads_[giver.member], at);
      give_one(pool, takers);
      has_moved = true;
    }
    return has_moved;
  }

  LightestFirst takers_of(const TopicPool& pool) const {
    std::vector<LoadAndSeat> takers;
    takers.reserve(pool.seats.size());
    for (const Seat& seat : pool.seats) takers.emplace_back(loads_[seat.member], takers.size());
    return LightestFirst{{}, std::move(takers)};
  }

  void give_one(TopicPool& pool, LightestFirst& takers) {
    const auto [load, at] = takers.top();
    takers.pop();
    raise_share(pool.seats[at]);
    takers.emplace(load + 1, at);
  }

  void raise_share(Seat& seat) {
    ++seat.share;
    ++loads_[seat.member];
  }

  // The highest partition numbers go, so that each topic gives its part.
  static void take_back_surplus(TopicPool& pool) {
    for (Seat& seat : pool.seats) {
      std::ranges::sort(seat.partitions, {}, [](const PartitionId& partition) {
        return std::pair{partition.index, partition.topic};
      });
      while (seat.partitions.size() > seat.share) {
        pool.unassigned.push_back(seat.partitions.back());
        seat.partitions.pop_back();
      }
    }
  }

  // One at a time, like cards, so that a busy topic does not fall to one member.
  static void deal(TopicPool& pool) {
    std::queue<Seat*> waiting;
    for (Seat& seat : pool.seats) {
      if (seat.partitions.size() < seat.share) waiting.push(&seat);
    }
    for (const PartitionId& partition : pool.unassigned) {
      Seat* seat = waiting.front();
      waiting.pop();
      seat->partitions.push_back(partition);
      if (seat->partitions.size() < seat->share) waiting.push(seat);
    }
  }

  std::vector<TopicPool> pools_;
  std::vector<std::size_t> loads_;
};

}  // namespace

std::vector<PartitionSet> assign_uniformly(std::span<const TopicToAssign> topics,
                                           std::span<const PartitionSet* const> before) {
  return UniformAssignor{topics, before}.assign();
}

}  // namespace reprise
