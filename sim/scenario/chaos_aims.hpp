#pragma once

#include <optional>

#include "sim/scenario/chaos.hpp"

namespace reprise::sim {

// Draws whom a fault strikes, and when. Most bugs live in windows of a millisecond, which a fault
// at a random time seldom hits. So many are aimed: just after a request or its answer, an election
// or a rare branch, or into a node's start-up.
class Aims {
 public:
  Aims(const Plan& plan, Random& random) : plan_(plan), random_(random) {}

  Duration up_to(Duration most);
  // Each order of magnitude below `most` is as likely as the next.
  Duration of_any_scale(Duration most);

  Target any_node();
  Target any_broker();
  Target a_leader();
  Target a_leader_of(const TopicPlan& topic);
  Target a_follower();
  // Mostly one with a role: a leader, a follower, a coordinator or the controller.
  Target a_node_of_note();
  std::optional<Target> any_client();
  // One that is in a group or writes transactions, if there is one.
  std::optional<Target> a_coordinated_client();
  const char* any_api();
  // Null if nobody talks to a coordinator.
  const char* a_coordinators_api();

  // Each of these has the fault wait for an event. All but the first strike where it happens.
  void after_request(Fault& fault, const char* api);
  void at_a_delicate_moment(Fault& fault);
  void into_a_start(Fault& fault, std::int64_t nth);

 private:
  std::optional<Target> a_coordinator();
  TopicPartition partition_of(const TopicPlan& topic);

  const Plan& plan_;
  Random& random_;
};

}  // namespace reprise::sim
