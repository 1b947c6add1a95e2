// A member's place in its group, which two sides share.
//
// The protocol, in the background, says what the application may hold. The application, when it
// next polls, gives up and takes partitions until it holds just that. Whatever would let another
// member have a partition waits until then.
#pragma once

#include <optional>
#include <set>

#include "net/client/coordinator.hpp"
#include "net/client/group.hpp"
#include "net/client/subscription.hpp"

namespace reprise::client {

// The classic protocol knows no topic ids.
using Holding = std::pair<TopicPartition, TopicId>;

struct Seat {
  const Env& env;
  const ConsumerSettings& settings;
  Brokers& brokers;
  Coordinator& coordinator;
  Signal& changed;  // Any of what follows, or the metadata.

  Subscription subscription;
  bool wants_metadata = true;

  GroupMember member;  // The identity under which `held` may be committed.
  std::set<Holding> granted;
  std::set<Holding> held;
  bool is_lost = false;  // The application has yet to hear that it may not keep what it holds.

  bool is_settled() const { return !is_lost && held == granted; }
};

// One of the two ways of being a member.
class MemberProtocol {
 public:
  virtual ~MemberProtocol() = default;

  // Joins, with nothing held, and stays. Returns why it is no longer a member.
  virtual Error take_part() = 0;
  // After take_part() has been cancelled. If it fails, the session's timeout does the same.
  virtual void leave(Instant deadline) = 0;
};

std::unique_ptr<MemberProtocol> make_classic_protocol(Seat& seat);
std::unique_ptr<MemberProtocol> make_consumer_protocol(Seat& seat);

}  // namespace reprise::client
