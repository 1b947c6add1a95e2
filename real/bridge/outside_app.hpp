#pragma once

#include <optional>
#include <string>

#include "real/bridge/member_watch.hpp"
#include "real/bridge/process_tree.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::bridge {

// The world's machine "app" stands for all real clients: their connections start there, so faults
// can strike them. If we run the user's program, its processes share that machine's fate.
class OutsideApp {
 public:
  OutsideApp(const sim::AppPlan& plan, std::optional<Command> command)
      : plan_(plan), command_(std::move(command)) {}

  // The Actor's part.
  void play(const Env& env, sim::Actor& self);
  // Starts, kills, freezes and thaws the program, as the world has it by now.
  void follow(sim::Cluster& cluster);

  // Null while the machine is down.
  Network* network() const;
  // Where to note the members that the present life of the program has had. Null if nobody cares.
  std::shared_ptr<MembersByGroup> members() const { return members_; }

  // By itself, and for good.
  bool has_ended() const { return last_status_.has_value(); }
  int last_status() const { return last_status_.value_or(0); }

 private:
  void start();
  void note_exit(sim::Cluster& cluster, int status);
  void bury(sim::Cluster& cluster);
  void set_frozen(sim::Cluster& cluster, bool is_frozen);
  void await_return(sim::Cluster& cluster);

  const sim::AppPlan& plan_;
  const std::optional<Command> command_;
  const Env* env_ = nullptr;
  sim::Actor* actor_ = nullptr;

  std::optional<ProcessTree> process_;
  int life_ = 0;  // The Actor's, in which the process was started.
  bool is_frozen_ = false;
  std::shared_ptr<bool> is_silent_;  // Of the present freeze, or the last death.
  std::shared_ptr<MembersByGroup> members_;
  sim::Time may_start_at_{};
  std::optional<int> last_status_;
  Signal buried_;
};

}  // namespace reprise::bridge
