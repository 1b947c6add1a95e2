// The record that holds a classic group. See group_records.hpp.
#pragma once

#include "core/group/group_records.hpp"

namespace reprise {

struct ClassicGroupKey {
  static constexpr std::int16_t type = 2;

  std::string group_id;

  void fields(auto& f) { f(group_id); }
};

struct ClassicGroupValue {
  static constexpr ValueLayout layout{.newest = 3, .flexible_from = 4};

  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    std::int32_t rebalance_timeout_ms = -1;
    std::int32_t session_timeout_ms = 0;
    // For the group's protocol alone.
    Bytes metadata;
    Bytes assignment;

    void fields(auto& f) {
      f(id);
      f(instance_id, since(3));
      f(client_id);
      f(client_host);
      f(rebalance_timeout_ms, since(1));
      f(session_timeout_ms);
      f(metadata);
      f(assignment);
    }
  };

  std::string protocol_type;
  std::int32_t generation = 0;
  std::optional<std::string> protocol;
  std::optional<std::string> leader;
  Timestamp changed;
  std::vector<Member> members;

  void fields(auto& f) {
    f(protocol_type);
    f(generation);
    f(protocol);
    f(leader);
    f(changed, since(2));
    f(members);
  }
};

}  // namespace reprise
