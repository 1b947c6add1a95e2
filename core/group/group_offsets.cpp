#include "core/group/group_offsets.hpp"

#include <algorithm>

namespace reprise {

std::size_t GroupOffsets::weight_of(const TopicPartition& partition, const OffsetValue& offset) {
  constexpr std::size_t of_a_node = 192;
  return of_a_node + partition.topic.size() + offset.metadata.size();
}

void GroupOffsets::settle(const TopicPartition& partition, Stored offset) {
  const auto [place, is_new] = settled_.try_emplace(partition);
  if (!is_new) weight_ -= weight_of(partition, place->second);
  weight_ += weight_of(partition, offset);
  place->second = std::move(offset);
}

void GroupOffsets::put(const TopicPartition& partition, Stored offset, ProducerId producer) {
  if (!producer.known()) return settle(partition, std::move(offset));
  const auto [place, is_new] = pending_[partition].try_emplace(producer);
  if (!is_new) weight_ -= weight_of(partition, place->second);
  weight_ += weight_of(partition, offset);
  place->second = std::move(offset);
  pending_by_producer_[producer].insert(partition);
}

void GroupOffsets::end_transaction(ProducerId producer, bool commits) {
  const auto transaction = pending_by_producer_.extract(producer);
  if (transaction.empty()) return;
  for (const TopicPartition& partition : transaction.mapped()) {
    std::map<ProducerId, Stored>& waiting = pending_.at(partition);
    Stored& offset = waiting.at(producer);
    weight_ -= weight_of(partition, offset);
    const Stored* rival = settled(partition);
    if (commits && (rival == nullptr || rival->position < offset.position)) {
      settle(partition, std::move(offset));
    }
    waiting.erase(producer);
    if (waiting.empty()) pending_.erase(partition);
  }
}

bool GroupOffsets::erase(const TopicPartition& partition) {
  if (const Stored* offset = settled(partition)) weight_ -= weight_of(partition, *offset);
  const bool was_settled = settled_.erase(partition) > 0;
  const auto waiting = pending_.extract(partition);
  if (waiting.empty()) return was_settled;
  for (const auto& [producer, offset] : waiting.mapped()) {
    weight_ -= weight_of(partition, offset);
    std::set<TopicPartition>& rest = pending_by_producer_.at(producer);
    rest.erase(partition);
    if (rest.empty()) pending_by_producer_.erase(producer);
  }
  return true;
}

const GroupOffsets::Stored* GroupOffsets::settled(const TopicPartition& partition) const {
  const auto found = settled_.find(partition);
  return found == settled_.end() ? nullptr : &found->second;
}

bool GroupOffsets::is_pending(const TopicPartition& partition) const {
  return pending_.contains(partition);
}

std::vector<TopicPartition> GroupOffsets::partitions() const {
  std::vector<TopicPartition> partitions;
  partitions.reserve(settled_.size() + pending_.size());
  for (const auto& [partition, offset] : settled_) partitions.push_back(partition);
  for (const auto& [partition, waiting] : pending_) {
    if (!settled_.contains(partition)) partitions.push_back(partition);
  }
  return partitions;
}

bool GroupOffsets::all_of(const TopicPartition& partition, const Test& holds) const {
  const Stored* offset = settled(partition);
  if (offset != nullptr && !holds(*offset)) return false;
  const auto waiting = pending_.find(partition);
  if (waiting == pending_.end()) return true;
  return std::ranges::all_of(waiting->second, [&](const auto& one) { return holds(one.second); });
}

}  // namespace reprise
