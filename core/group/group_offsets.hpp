#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/group/offset_records.hpp"

namespace reprise {

// One group's offsets: those that are settled, and those that wait for a transaction to end.
//
// Of two commits, the one further on in the log wins, whenever their transactions end. Compaction
// goes by the same order, so a replay comes to the same offsets with it or without it.
class GroupOffsets {
 public:
  struct Stored : OffsetValue {
    // In the offsets topic.
    Offset position;
  };
  using Test = std::function<bool(const Stored&)>;

  // With a producer, the offset waits for that producer's transaction.
  void put(const TopicPartition& partition, Stored offset, ProducerId producer = {});
  void end_transaction(ProducerId producer, bool commits);
  // As a tombstone does, this takes the pending ones too. Returns whether there was any.
  bool erase(const TopicPartition& partition);

  bool empty() const { return settled_.empty() && pending_.empty(); }
  std::size_t size() const { return settled_.size() + pending_.size(); }
  // Roughly what they take in memory, and what one of them does.
  std::size_t weight() const { return weight_; }
  static std::size_t weight_of(const TopicPartition& partition, const OffsetValue& offset);
  // Null if there is none.
  const Stored* settled(const TopicPartition& partition) const;
  bool is_pending(const TopicPartition& partition) const;

  // Those that have an offset of either sort.
  std::vector<TopicPartition> partitions() const;
  // Whether that holds for every offset that the partition has.
  bool all_of(const TopicPartition& partition, const Test& holds) const;

 private:
  void settle(const TopicPartition& partition, Stored offset);

  std::size_t weight_ = 0;
  std::map<TopicPartition, Stored> settled_;
  std::map<TopicPartition, std::map<ProducerId, Stored>> pending_;
  std::map<ProducerId, std::set<TopicPartition>> pending_by_producer_;
};

}  // namespace reprise
