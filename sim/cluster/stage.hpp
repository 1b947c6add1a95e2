#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/cluster/nemesis.hpp"
#include "sim/cluster/obligations.hpp"
#include "sim/cluster/operator.hpp"
#include "sim/cluster/trial.hpp"

namespace reprise::sim {

// What a plan with an app needs from whoever plays it.
struct Guests {
  Actor::Part app;
  std::vector<Address> outside_addresses;  // One for each broker, if real clients are let in.
};

// A plan's nodes, clients and faults in a new world, and the steps by which it is played.
class Stage {
 public:
  static constexpr std::chrono::seconds time_to_stop{10};

  // The plan outlives it.
  Stage(const Plan& plan, const TrialOptions& options, const Guests& guests = {});
  ~Stage() { world_.stop(); }

  // Whatever advances the world is done through this, which writes a Failure into the history.
  // Returns false, and does nothing any more, once there has been one.
  bool attempt(const std::function<void()>& steps);

  // The steps, in their order. Between the first two, the world is run for the plan's duration.

  // Until the cluster has formed, and has the plan's topics.
  void await_opening();
  // Ahead of end_load(), for a cluster that goes on serving.
  void stop_producers();
  // Heals, and stops the producers. Afterwards only pipelines and apps write.
  void end_load();
  // Lets them catch up unless they end by themselves, and then stops them.
  void see_apps_off(const std::function<bool()>& have_ended);
  // Reads everything back, and stops the nodes. Those topics go into the history's contents.
  void wind_up(std::span<const std::string> topics_to_keep = {});
  Trial close();

  Cluster& cluster() { return cluster_; }
  Nemesis& nemesis() { return nemesis_; }
  std::deque<Actor>& apps() { return clients_.apps; }

 private:
  void start_clients();
  void start_pipeline(const PipelinePlan& pipeline);
  void start_apps(const Actor::Part& part);
  void admit_apps_once_topics_exist();
  void spare_if_asked(const Actor& client, std::optional<bool> late_requests);
  void follow_spells();
  void keep_watch();
  void compare_clocks();
  bool await_whole();
  void stop_nodes();
  void give_up(std::string text);

  const Plan& plan_;
  Cluster cluster_;
  World& world_ = cluster_.world();
  History& history_ = cluster_.history();
  Clients clients_;
  Operator operator_;
  Nemesis nemesis_;
  Obligations obligations_;
  std::size_t spells_seen_ = 0;
  std::vector<const Spell*> in_force_;
  Duration most_ahead_{};
  Duration most_behind_{};
  bool are_apps_admitted_ = false;
  bool has_failed_ = false;
};

}  // namespace reprise::sim
