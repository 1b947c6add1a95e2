// What consumers put inside the classic protocol's opaque bytes. A consumer group has to read and
// write them in the place of a leader.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/group/consumer_member.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

struct EmbeddedSubscription {
  std::vector<std::string> topics;
  PartitionSet owned;
  std::optional<std::string> rack;
};

struct EmbeddedAssignment {
  PartitionSet partitions;
  // Something that a leader has to tell its members, and that no broker could.
  bool has_user_data = false;
};

// Partitions that do not exist are left out.
Result<EmbeddedSubscription> read_embedded_subscription(const Bytes& metadata, const Image& image);
Result<EmbeddedAssignment> read_embedded_assignment(const Bytes& assignment, const Image& image);

MemberProfile classic_profile(const ClassicMember& member,
                              const EmbeddedSubscription& subscription);

// In the version of the member's own `metadata`.
Bytes write_embedded_assignment(const PartitionSet& partitions, const Bytes& metadata,
                                const Image& image);

}  // namespace reprise
