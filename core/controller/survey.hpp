#pragma once

#include <map>
#include <set>
#include <string>

#include "core/controller/draft.hpp"
#include "core/controller/log_ends.hpp"
#include "core/env/clock.hpp"

namespace reprise {

// Asks brokers where their logs end, round after round, and holds the elections that this decides.
// The image may change between any two calls.
class Survey {
 public:
  // Operators are waiting for unclean elections in `demanded`.
  Survey(const Grounds& grounds, const std::multiset<PartitionId>& demanded)
      : grounds_(grounds), demanded_(demanded) {}

  using Questions = std::map<NodeId, std::vector<LogEndsRequest>>;
  // Begins a round. It is only about partitions for which answers could decide something.
  Questions questions(const std::set<PartitionId>& leaderless);

  struct Outcome {
    Decision decision;
    std::vector<std::string> warnings;
  };
  Outcome hear(NodeId broker, const LogEndsRequest& request,
               const LogEndsRequest::Response& response, Instant now);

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
  // Empty unless it was given in the present epochs of partition and broker.
  std::optional<LogEnd> answer_of(const PartitionId& id, NodeId broker) const;
  // Empty until all have answered.
  std::optional<Candidate> best_of(const PartitionId& id, const NodeList& brokers, Vote vote) const;
  std::optional<NodeId> fullest_copy_of(const PartitionId& id, const Candidate& winner,
                                        Instant now);
  void count(const PartitionId& id, Instant now, Draft& draft, std::vector<std::string>& warnings);

  const Grounds& grounds_;
  const std::multiset<PartitionId>& demanded_;
  std::map<std::pair<PartitionId, NodeId>, Reply> replies_;
  // Until when replicas that were not last eligible are waited for.
  std::map<std::pair<PartitionId, LeaderEpoch>, Instant> patience_;
};

}  // namespace reprise
