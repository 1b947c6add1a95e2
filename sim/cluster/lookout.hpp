#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/metadata/image.hpp"
#include "sim/check/history.hpp"
#include "sim/cluster/shape.hpp"

namespace reprise {
class Broker;
}

namespace reprise::sim {

// Sees into every node without disturbing it. Writes what they do into the history: their facts
// for the checkers, and sentences for the story.
class Lookout {
 public:
  Lookout(const Shape& shape, History& history);

  void on_broker(NodeId id, const Broker* broker);
  void hear(Time now, NodeId id, const Fact& fact);
  // Takes on the newest metadata.
  void look(Time now);

  const Image& image() const { return image_; }
  // Null if there is no such partition.
  const PartitionState* state_of(const TopicPartition& partition) const;
  // The winner of the latest election, even if it has since died.
  std::optional<NodeId> controller() const { return controller_; }
  // Whether any topic has ever been seen to cache its writes.
  bool has_seen_caching() const { return has_seen_caching_; }

  bool holds_records(NodeId id, const PartitionId& partition) const;
  int damage_reports(NodeId id) const { return nodes_.at(id).damage_reports; }
  // When it last synced that log. Nothing unless it runs, and its disk has not failed.
  std::optional<Time> last_sync(NodeId id, const PartitionId& partition) const;
  // Whether it runs and votes; and whether it voted when it last ran.
  bool votes(NodeId id) const;
  bool has_seat(NodeId id) const { return nodes_.at(id).has_seat; }
  bool all_know(const TopicKey& topic) const;

  // Nothing if the node has joined, holds its places in every ISR, and votes if it should.
  std::optional<std::string> what_ails(NodeId id) const;
  // Nothing if no node ails, all have the same metadata, and no reassignment is under way.
  std::optional<std::string> what_is_amiss() const;
  RollCall call_roll(Time now) const;

 private:
  struct Node {
    const Broker* broker = nullptr;
    int damage_reports = 0;
    std::map<PartitionId, Offset> log_ends;
    std::map<PartitionId, Time> last_syncs;
    std::set<PartitionId> damaged;
    bool has_seat = false;
    bool has_ever_voted = false;
    bool awaits_readmission = false;
  };

  void follow_log(Time now, NodeId id, const Fact& fact);
  void adopt(Time now, const Broker& broker);
  void note_appointments(Time now, const TopicImage* before, const TopicImage& after);
  void follow_seat(Time now, NodeId id);

  const Shape& shape_;
  History& history_;
  std::map<NodeId, Node> nodes_;
  Image image_;
  Offset image_end_;
  Uuid cluster_id_;
  std::set<Uuid> clusters_;
  std::optional<NodeId> controller_;
  LeaderEpoch controller_epoch_;
  bool has_seen_caching_ = false;
};

}  // namespace reprise::sim
