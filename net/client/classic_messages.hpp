// What consumers tell each other through the coordinator of a classic group, in the layout that
// all of Kafka's clients share.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"
#include "core/base/result.hpp"

namespace reprise::client {

constexpr std::string_view consumer_protocol_type = "consumer";

using PartitionCounts = std::map<std::string, std::int32_t>;

// From a member to the leader.
struct Claim {
  std::set<std::string> topics;
  std::set<TopicPartition> owned;
  std::int32_t generation = -1;  // In which it got those.

  bool operator==(const Claim&) const = default;
};

// From the leader to a member.
struct Share {
  std::set<TopicPartition> partitions;
  // Leaders of ours add these two, by which any member can tell that another rebalance is due, even
  // a static one that has just restarted. The first is what the leader knew of the member's topics.
  std::optional<PartitionCounts> basis;
  bool is_provisional = false;  // Some partition has been taken from its owner, and has none yet.

  bool operator==(const Share&) const = default;
};

Bytes write_claim(const Claim& claim);
Result<Claim> read_claim(const Bytes& bytes);
Bytes write_share(const Share& share);
Result<Share> read_share(const Bytes& bytes);

}  // namespace reprise::client
