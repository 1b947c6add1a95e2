#pragma once

#include <functional>
#include <map>

#include "core/controller/changes.hpp"
#include "core/controller/min_isr.hpp"

namespace reprise {

// A decision in the making. Its author says what happens to a partition, and the draft adds all
// that follows from that: min_isr, an election, the end of a reassignment, and the epochs.
class Draft {
 public:
  explicit Draft(const Grounds& grounds) : grounds_(grounds), min_isr_(grounds) {}

  // A record about anything but a partition. Partitions revised from now on go by it.
  void add(MetadataRecord record);

  void add_partition(const PartitionId& id, const NodeList& replicas);

  // An edit may raise an epoch that would otherwise stay. No partition is revised twice in a draft,
  // and one that does not exist is passed over.
  using Edit = std::function<void(const PartitionId&, PartitionState&)>;
  void revise(const PartitionId& id, const Edit& edit = {});
  void revise_topic(const TopicImage& topic);
  void revise_all();
  // Every partition with a replica on one of these brokers.
  void revise_hosted_by(const NodeList& brokers, const Edit& edit = {});

  Decision finish() { return std::move(records_); }

 private:
  bool is_live(NodeId broker) const;
  void revise(const PartitionId& id, const PartitionState& before, const Edit& edit);
  void settle(const TopicId& topic, PartitionState& state);
  void elect(PartitionState& state) const;
  bool advance_reassignment(const TopicId& topic, PartitionState& state);

  const Grounds& grounds_;
  MinIsrRule min_isr_;
  std::map<NodeId, BrokerStatus> new_statuses_;
  Decision records_;
};

}  // namespace reprise
