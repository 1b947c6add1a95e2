#pragma once

#include <deque>
#include <map>
#include <string>

#include "net/client/admin.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Creates a run's topics, and then does what faults ask of it: one thing at a time, each until it
// has taken effect. So it always knows which topic a name stands for.
class Operator {
 public:
  Operator(Cluster& cluster, const Plan& plan);

  void submit(const Fault& fault);
  bool idle() const { return created_ && jobs_.empty(); }

 private:
  struct Topic {
    TopicPlan plan;  // As it stands now.
    TopicKey key;
  };

  void work(const Env& env);
  Result<void> carry_out(const Fault& fault);
  Result<void> confirm(const Topic& topic);
  Result<void> create(Topic& topic);
  Result<void> grow(Topic& topic, std::int64_t partitions);
  Result<void> recreate(Topic& topic);
  Result<void> trim(const Topic& topic, std::int32_t index, std::int64_t percent);
  Result<void> alter(Topic& topic, const SettingValues& config);
  Result<client::TopicLayout> describe(const Topic& topic);
  void allow_retention(const TopicPlan& topic);

  Cluster& cluster_;
  History& history_;
  const SettingValues broker_config_;
  std::map<std::string, Topic> topics_;
  std::deque<Fault> jobs_;
  Signal job_submitted_;
  bool created_ = false;

  // While it works.
  const Env* env_ = nullptr;
  client::Admin* admin_ = nullptr;
};

}  // namespace reprise::sim
