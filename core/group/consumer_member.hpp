// A member of a consumer group, and how it moves towards what the assignor has planned for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/group/assignor.hpp"
#include "core/group/classic_messages.hpp"
#include "core/group/group_records.hpp"

namespace reprise {

// What a member that speaks the classic protocol said in JoinGroup.
struct ClassicTerms {
  // Precedes a struct that might have been null.
  std::int8_t is_present = 1;
  std::int32_t session_timeout_ms = 0;
  // There is at least one.
  std::vector<GroupProtocol> protocols;

  void fields(auto& f) {
    f(is_present);
    f(session_timeout_ms);
    f(protocols);
  }
  bool operator==(const ClassicTerms&) const = default;
};

// What a member has told about itself. It is stored as it stands here.
struct MemberProfile {
  static constexpr ValueLayout layout{};

  std::optional<std::string> instance_id;
  std::optional<std::string> rack;
  std::string client_id;
  std::string client_host;
  // Sorted, and each only once.
  std::vector<std::string> topics;
  // Empty if it has none.
  std::string pattern;
  std::int32_t rebalance_timeout_ms = -1;
  std::optional<std::string> assignor;
  std::optional<ClassicTerms> classic;

  void subscribe(std::vector<std::string> names);
  // The bytes of its topics and its classic protocols.
  std::size_t size() const;

  void fields(auto& f) {
    f(instance_id);
    f(rack);
    f(client_id);
    f(client_host);
    f(topics);
    f(pattern);
    f(rebalance_timeout_ms);
    f(assignor);
    f(classic, tagged(0, 0));
  }
  bool operator==(const MemberProfile&) const = default;
};

// Each partition with the epoch in which it was given to the member.
using Grants = std::map<PartitionId, std::int32_t>;

PartitionSet partitions_of(const Grants& grants);

// What a member has been told that it owns.
struct Holdings {
  enum class State : std::int8_t {
    stable = 0,
    // It stays in its epoch until it has given up `revoked`.
    revoking = 1,
    // Others have yet to give up a part of its target.
    waiting = 2,
  };

  std::int32_t epoch = 0;
  // The member is still in this one if it has missed the last answer.
  std::int32_t previous_epoch = -1;
  State state = State::stable;
  Grants assigned;
  Grants revoked;

  // Of an assigned or a revoked partition.
  std::optional<std::int32_t> epoch_of(const PartitionId& partition) const;
  bool has_reached(std::int32_t assignment_epoch) const {
    return state == State::stable && epoch == assignment_epoch;
  }
  bool operator==(const Holdings&) const = default;
};

struct ConsumerMember {
  MemberProfile profile;
  PartitionSet target;
  Holdings holdings;

  bool is_classic() const { return profile.classic.has_value(); }
  bool operator==(const ConsumerMember&) const = default;
};

// The member that has each partition, assigned or revoked, and since which epoch.
struct PartitionOwner {
  std::string member_id;
  std::int32_t epoch = 0;
};
using PartitionOwners = std::map<PartitionId, PartitionOwner>;

// The member's next step towards `target`. It first gives up what is not in the target, and only
// then enters the target's epoch and takes what nobody else owns. `owned` is what it says that it
// still consumes: if it does not say, that may be anything.
Holdings reconcile(const Holdings& holdings, const std::optional<PartitionSet>& owned,
                   const PartitionSet& target, std::int32_t target_epoch,
                   const PartitionOwners& owners);

}  // namespace reprise
