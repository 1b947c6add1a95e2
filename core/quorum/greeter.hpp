// Greets whoever may know the leader, for as long as this node hears none, and acts on the roll
// call. A leader greets the voters that do not fetch from it, which is how it announces itself.
#pragma once

#include <set>

#include "core/quorum/member.hpp"
#include "core/quorum/roll_call.hpp"

namespace reprise {

class Greeter {
 public:
  explicit Greeter(QuorumMember& member);

 private:
  void run();
  void search();
  void announce();
  void greet(const PeerAddress& peer);
  void take_in(const QuorumGreeting& greeting);
  void on_failure(const Address& address, const Error& error);
  void consider_founding();
  QuorumGreeting own_greeting() const;
  const VoterSet& last_known_voters() const;

  QuorumMember& member_;
  const Env& env_;
  Raft& raft_;
  RollCall roll_call_;
  std::string refusal_;  // The latest from another cluster.
  // An announcement does not wait for an earlier greeting, so the leader is part of the key.
  std::set<std::pair<Address, NodeId>> under_way_;
  Scope tasks_;
};

}  // namespace reprise
