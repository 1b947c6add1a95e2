// A classic group waits for a silent member as long as that member has asked: 45 s by default. To
// shorten the session itself would also put out live members whose heartbeats are rarer than that.
// So we learn who the members are, and have them removed once their program is known to be silent.
#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/cluster/cluster.hpp"

namespace reprise::bridge {

using MembersByGroup = std::map<std::string, std::set<std::string>>;

// Reads along with one connection's requests.
class MemberWatch {
 public:
  void overhear(ByteView bytes, MembersByGroup& members);

 private:
  std::string unread_;
  bool is_lost_ = false;  // These are no frames.
};

// Asks the coordinators, in the background and until they answer.
void remove_members(sim::Cluster& cluster, MembersByGroup members);

}  // namespace reprise::bridge
