#pragma once

#include <array>
#include <string>

#include "net/wire/describe_quorum.hpp"
#include "net/wire/metadata.hpp"
#include "tests/faults/node.hpp"

namespace reprise::faults {

inline constexpr const char* topic_name = "orders";
inline constexpr int partition_count = 3;

// Three real processes, started at once. Its questions are for the moment: each has an answer for
// "not yet", and the caller asks again.
class Cluster {
 public:
  Cluster();

  std::array<Node, 3>& nodes() { return nodes_; }
  void start(Node& node);
  std::string bootstrap_servers() const;

  // With a replica on every node. Whether it exists now.
  bool create_topic();
  // Whether all three vote, and all three see every replica in sync.
  bool is_whole();

  // Null if nobody is.
  Node* controller();
  // Null if only the controller leads any partition.
  Node* leader_besides_controller();
  // None if it is no voter.
  Uuid voting_directory_of(const Node& node);

  // As that node sees them.
  static std::optional<wire::MetadataResponse> metadata(const Node& node);

 private:
  using Quorum = wire::DescribeQuorumResponse::Partition;

  std::optional<Quorum> quorum();
  Node* find(NodeId id);

  std::array<Node, 3> nodes_{Node{NodeId{1}}, Node{NodeId{2}}, Node{NodeId{3}}};
};

}  // namespace reprise::faults
