#pragma once

#include <map>
#include <set>
#include <string>

#include "core/controller/draft.hpp"
#include "core/controller/log_ends.hpp"

namespace reprise {

// One round of asking brokers where their logs end, and the elections that their answers decide.
// The image may change between any two calls.
class Survey {
 public:
  // Operators are waiting for unclean elections in `demanded`.
  Survey(const Grounds& grounds, const std::multiset<PartitionId>& demanded)
      : grounds_(grounds), demanded_(demanded) {}

  using Questions = std::map<NodeId, std::vector<LogEndsRequest>>;
  // Only about partitions for which answers could decide something.
  Questions questions(const std::set<PartitionId>& leaderless) const;

  struct Outcome {
    Decision decision;
    std::vector<std::string> warnings;
  };
  Outcome hear(NodeId broker, const LogEndsRequest& request,
               const LogEndsRequest::Response& response);

 private:
  struct Reply {
    LeaderEpoch leader_epoch;
    BrokerEpoch broker_epoch;
    LogEnd log;
  };
  struct Candidate {
    NodeId broker;
    LogEnd log;
  };
  enum class Vote { clean, unclean };

  NodeList clean_candidates(const PartitionState& state) const;
  bool allows_unclean(const PartitionId& id) const;
  // Empty until all have answered.
  std::optional<Candidate> best_of(const PartitionId& id, const NodeList& brokers, Vote vote) const;
  void count(const PartitionId& id, Draft& draft, std::vector<std::string>& warnings) const;

  const Grounds& grounds_;
  const std::multiset<PartitionId>& demanded_;
  std::map<std::pair<PartitionId, NodeId>, Reply> replies_;
};

}  // namespace reprise
