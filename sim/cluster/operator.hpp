#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "net/client/admin.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"
#include "sim/cluster/warden.hpp"

namespace reprise::sim {

// Creates a run's topics, and then does what faults ask of it: one thing at a time, each until it
// has taken effect. So it always knows which topic a name stands for.
class Operator {
 public:
  Operator(Cluster& cluster, const Plan& plan);

  void submit(const Fault& fault);
  // No move or client is throttled any more, until a new job asks for that.
  void heal();
  bool has_created_topics() const { return created_; }
  bool idle() const { return created_ && jobs_.empty() && !watches_moves_ && !must_lift_quota(); }

 private:
  struct Topic {
    TopicPlan plan;  // As it stands now.
    TopicKey key;
  };

  void work(const Env& env);
  void await_brokers();
  bool must_lift_quota() const { return healed_ && has_set_quota_; }
  Result<void> carry_out(const Fault& fault);
  Result<void> confirm(const Topic& topic);
  Result<void> create(Topic& topic);
  Result<void> grow(Topic& topic, std::int64_t partitions);
  Result<void> recreate(Topic& topic);
  Result<void> trim(const Topic& topic, std::int32_t index, std::int64_t percent);
  Result<void> alter(Topic& topic, const SettingValues& config);
  Result<client::TopicLayout> describe(const Topic& topic);
  void allow_retention(const TopicPlan& topic);

  // In operator_replicas.cpp.
  Result<void> reassign(const Topic& topic, const Fault& fault);
  Result<void> cancel_moves(const Topic& topic, const Fault& fault);
  Result<void> elect(const Topic& topic, const Fault& fault);
  Result<void> throttle(const Topic& topic, std::int64_t bytes_a_second);
  Result<void> look_after_moves();
  static std::vector<TopicPartition> partitions_of(const Topic& topic, const Fault& fault);

  Cluster& cluster_;
  History& history_;
  const SettingValues broker_config_;
  const std::set<std::string> guarded_topics_;
  std::map<std::string, Topic> topics_;
  std::deque<Fault> jobs_;
  Signal job_submitted_;
  std::set<std::string> throttled_topics_;
  bool created_ = false;
  bool watches_moves_ = false;
  bool has_set_quota_ = false;
  bool healed_ = false;

  // While it works.
  const Env* env_ = nullptr;
  client::Admin* admin_ = nullptr;
  Warden* warden_ = nullptr;
};

// A repeated request may find that the first has done its work.
template <class T>
Result<void> done_if(ErrorCode already, const Result<T>& result) {
  if (result || result.code() == already) return {};
  return result.error();
}

}  // namespace reprise::sim
