// The operator's work on ACLs, credentials and quotas, and the intruder whom the ACLs keep out.
//
// A topic is closed to the intruder before it is created, and an ACL is replaced before it is
// deleted. So a broker that knows the topic must refuse the intruder, however far behind it is.
#pragma once

#include <set>
#include <string>

#include "core/metadata/acl.hpp"
#include "net/client/brokers.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

inline constexpr std::string_view intruder_name = "intruder";

// Those that the plan's alter-access faults name.
std::set<std::string> guarded_topics(const Plan& plan);
// The plan's broker settings, with ACLs on if it has such a topic.
SettingValues broker_config_of(const Plan& plan);

// Each call goes on until it has taken effect.
class Warden {
 public:
  Warden(const Env& env, Cluster& cluster, const client::ClientSettings& settings)
      : env_(env), cluster_(cluster), brokers_(env, settings) {}

  Result<void> guard(const std::set<std::string>& topics);
  Result<void> alter(const Fault& fault);
  Result<void> lift_quota() { return set_quota(std::nullopt); }

 private:
  Result<void> replace(std::vector<Acl> added, const Acl& removed);
  Result<void> set_credential(const std::string& user);
  Result<void> set_quota(std::optional<std::int64_t> bytes_a_second);
  template <class Request>
  Result<void> insist_on(const Request& request);

  const Env& env_;
  Cluster& cluster_;
  client::Brokers brokers_;
  std::int64_t alterations_ = 0;
};

// Tries each broker in turn, for a look at those topics and a write to them.
Actor::Part intruder_part(Cluster& cluster, std::set<std::string> topics);

}  // namespace reprise::sim
