#include "net/client/assignors.hpp"

#include <algorithm>
#include <optional>

namespace reprise::client {
namespace {

std::vector<std::size_t> subscribers_of(const std::string& topic,
                                        const std::vector<Claim>& claims) {
  std::vector<std::size_t> subscribers;
  for (std::size_t member = 0; member < claims.size(); ++member) {
    if (claims[member].topics.contains(topic)) subscribers.push_back(member);
  }
  return subscribers;
}

std::vector<Share> share_by_range(const std::vector<Claim>& claims, const PartitionCounts& counts) {
  std::vector<Share> shares(claims.size());
  for (const auto& [topic, count] : counts) {
    const std::vector<std::size_t> subscribers = subscribers_of(topic, claims);
    auto waiting = static_cast<std::int32_t>(subscribers.size());
    std::int32_t next = 0;
    for (const std::size_t member : subscribers) {
      const std::int32_t end = next + (count - next + waiting - 1) / waiting;
      for (; next < end; ++next) shares[member].partitions.insert({topic, next});
      --waiting;
    }
  }
  return shares;
}

class StickySharing {
 public:
  StickySharing(const std::vector<Claim>& claims, const PartitionCounts& counts)
      : claims_(claims), counts_(counts), shares_(claims.size()) {}

  std::vector<Share> run() {
    find_owners();
    keep_what_is_owned();
    place_the_rest();
    // Moving a partition that has no owner yet costs nothing, so those go first.
    while (move_one(false) || move_one(true)) continue;
    withhold_what_moves();
    return std::move(shares_);
  }

 private:
  // Of two members that claim a partition, one has missed a rebalance.
  void find_owners() {
    for (std::size_t member = 0; member < claims_.size(); ++member) {
      for (const TopicPartition& partition : claims_[member].owned) {
        std::size_t& owner = owners_.try_emplace(partition, member).first->second;
        if (claims_[member].generation > claims_[owner].generation) owner = member;
      }
    }
  }

  void keep_what_is_owned() {
    for (const auto& [partition, owner] : owners_) {
      const auto count = counts_.find(partition.topic);
      const bool exists =
          count != counts_.end() && partition.partition >= 0 && partition.partition < count->second;
      if (!exists || !claims_[owner].topics.contains(partition.topic)) continue;
      shares_[owner].partitions.insert(partition);
    }
  }

  void place_the_rest() {
    for (const auto& [topic, count] : counts_) {
      for (TopicPartition partition{topic, 0}; partition.partition < count; ++partition.partition) {
        const auto owner = owners_.find(partition);
        if (owner != owners_.end() && shares_[owner->second].partitions.contains(partition)) {
          continue;
        }
        if (const auto taker = poorest_for(topic)) shares_[*taker].partitions.insert(partition);
      }
    }
  }

  // From the richest member that has one to spare. Each move narrows a difference, so they end.
  bool move_one(bool even_if_owned) {
    std::optional<std::pair<std::size_t, TopicPartition>> best;
    for (std::size_t giver = 0; giver < shares_.size(); ++giver) {
      if (best && load(giver) <= load(best->first)) continue;
      for (const TopicPartition& partition : shares_[giver].partitions) {
        if (!even_if_owned && owners_.contains(partition)) continue;
        if (load(*poorest_for(partition.topic)) + 2 > load(giver)) continue;
        best.emplace(giver, partition);
        break;
      }
    }
    if (!best) return false;
    const auto& [giver, partition] = *best;
    shares_[*poorest_for(partition.topic)].partitions.insert(partition);
    shares_[giver].partitions.erase(partition);
    return true;
  }

  void withhold_what_moves() {
    std::size_t withheld = 0;
    for (std::size_t member = 0; member < shares_.size(); ++member) {
      withheld += std::erase_if(shares_[member].partitions, [&](const TopicPartition& partition) {
        const auto owner = owners_.find(partition);
        return owner != owners_.end() && owner->second != member;
      });
    }
    for (Share& share : shares_) share.is_provisional = withheld > 0;
  }

  std::size_t load(std::size_t member) const { return shares_[member].partitions.size(); }

  std::optional<std::size_t> poorest_for(const std::string& topic) const {
    std::optional<std::size_t> poorest;
    for (const std::size_t member : subscribers_of(topic, claims_)) {
      if (!poorest || load(member) < load(*poorest)) poorest = member;
    }
    return poorest;
  }

  const std::vector<Claim>& claims_;
  const PartitionCounts& counts_;
  std::vector<Share> shares_;
  std::map<TopicPartition, std::size_t> owners_;
};

}  // namespace

std::string name_of_strategy(AssignmentStrategy strategy) {
  return strategy == AssignmentStrategy::range ? "range" : "cooperative-sticky";
}

std::vector<Share> share_out(AssignmentStrategy strategy, const std::vector<Claim>& claims,
                             const PartitionCounts& counts) {
  std::vector<Share> shares = strategy == AssignmentStrategy::range
                                  ? share_by_range(claims, counts)
                                  : StickySharing{claims, counts}.run();
  for (std::size_t member = 0; member < claims.size(); ++member) {
    PartitionCounts& basis = shares[member].basis.emplace();
    for (const auto& [topic, count] : counts) {
      if (claims[member].topics.contains(topic)) basis.emplace(topic, count);
    }
  }
  return shares;
}

}  // namespace reprise::client
