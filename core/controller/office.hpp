#pragma once

#include <map>
#include <set>

#include "core/controller/controller.hpp"
#include "core/controller/grounds.hpp"
#include "core/controller/leases.hpp"
#include "core/controller/messages.hpp"
#include "core/controller/survey.hpp"

namespace reprise {

// A controller's term: it lasts while the node leads the quorum in one epoch. Its image holds what
// it has proposed as well as what is committed, so nothing learnt from it leaves until all is.
class Office {
 public:
  Office(const Env& env, Quorum& quorum, Peers& peers, const ControllerSettings& settings);

  // Reads the metadata log.
  Result<void> take();
  // Does the controller's own work until the term is over.
  void hold();
  bool is_held() const;

  Result<ChangeRequest::Response> answer(const ChangeRequest& request);
  Result<Done> answer(const BrokerHeartbeat& heartbeat);

 private:
  // office.cpp
  Result<void> propose(const Decision& decision);
  void note(const MetadataRecord& record);
  Result<Offset> wait_until_all_is_committed();
  Result<Decision> carry_out(const Change& change, const ChangeRequest& request);
  void adopt_settings();

  // office_leases.cpp
  void watch_leases();
  void probe(const Leases::Probe& probe);
  void fence_for(const NodeList& brokers, std::string_view reason);

  // office_elections.cpp
  void rebalance_periodically();
  void fill_vacancies();
  void survey_logs();
  std::optional<PeerLink> link_to(NodeId broker);
  void call_survey();
  Result<void> elect_unclean(const TopicPartition& name);

  const Env& env_;
  Quorum& quorum_;
  Peers& peers_;
  const ControllerSettings settings_;
  const LeaderEpoch epoch_;

  Image image_;
  const Grounds grounds_;

  Leases leases_;
  // How far a fenced broker must have read, to know that it leads nothing any more.
  std::map<NodeId, Offset> fenced_at_;

  std::set<PartitionId> leaderless_;
  std::multiset<PartitionId> unclean_demanded_;
  Survey survey_{grounds_, unclean_demanded_};
  bool survey_is_due_ = true;
  Signal changed_;
  std::map<NodeId, PeerLink> links_;
  std::set<std::string> warned_;
};

}  // namespace reprise
