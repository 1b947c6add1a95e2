// What members of the classic protocol ask of a group, and what it answers. A group of either kind
// takes these, because both kinds of member share a group while an application is upgraded.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"

namespace reprise {

inline constexpr std::string_view consumer_protocol_type = "consumer";

// Who a request says that it comes from.
struct MemberClaim {
  std::string member_id;
  // Only a static member has one.
  std::optional<std::string> instance_id;
  // In a group of the consumer protocol, the member's epoch.
  std::int32_t generation = -1;
};

// A way of assigning, with what the member tells its leader for it.
struct GroupProtocol {
  std::string name;
  Bytes metadata;

  void fields(auto& f) {
    f(name);
    f(metadata);
  }
  bool operator==(const GroupProtocol&) const = default;
};

struct ClassicMember {
  // Empty in a first join.
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string client_host;
  std::chrono::milliseconds session_timeout{};
  std::chrono::milliseconds rebalance_timeout{};
  // The most wanted first, and no name twice.
  std::vector<GroupProtocol> protocols;
  Bytes assignment;

  // Null if it does not support the protocol.
  const Bytes* metadata(std::string_view protocol) const;
};

struct Join {
  ClassicMember member;
  std::string protocol_type;
  // Whether the client understands member_id_required, and Joined::skips_assignment.
  bool can_be_told_its_id = false;
  bool can_skip_assignment = false;
};

struct Joined {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    Bytes metadata;
  };

  // A refusal is an answer too, since it may name the member.
  ErrorCode error = ErrorCode::none;
  std::string member_id;
  std::int32_t generation = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  std::string leader;
  bool skips_assignment = false;
  // For the leader alone.
  std::vector<Member> members;
};

struct Sync {
  struct Assignment {
    std::string member_id;
    Bytes assignment;
  };

  MemberClaim claim;
  // If given, they must be the group's.
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  std::vector<Assignment> assignments;
};

struct Synced {
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  Bytes assignment;
};

// A classic group's members: to describe them, or to hand them to a group of the other kind.
struct ClassicRoster {
  std::string protocol_type;
  std::int32_t generation = 0;
  std::optional<std::string> protocol;
  std::vector<ClassicMember> members;
};

}  // namespace reprise
