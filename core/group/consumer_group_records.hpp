// The records that hold a consumer group. See group_records.hpp. MemberProfile is a value too.
#pragma once

#include "core/group/consumer_member.hpp"

namespace reprise {

template <std::int16_t Type>
struct KeyOfGroup {
  static constexpr std::int16_t type = Type;

  std::string group_id;

  void fields(auto& f) { f(group_id); }
};

template <std::int16_t Type>
struct KeyWithinGroup {
  static constexpr std::int16_t type = Type;

  std::string group_id;
  // A member's id, or a pattern.
  std::string name;

  void fields(auto& f) {
    f(group_id);
    f(name);
  }
};

using GroupEpochKey = KeyOfGroup<3>;
using ProfileKey = KeyWithinGroup<5>;
using AssignmentEpochKey = KeyOfGroup<6>;
using TargetKey = KeyWithinGroup<7>;
using HoldingsKey = KeyWithinGroup<8>;
using PatternKey = KeyWithinGroup<16>;

struct GroupEpochValue {
  static constexpr ValueLayout layout{};

  std::int32_t epoch = 0;
  std::optional<std::int64_t> topics_hash;

  void fields(auto& f) {
    f(epoch);
    f(topics_hash, tagged(0, 0));
  }
};

struct AssignmentEpochValue {
  static constexpr ValueLayout layout{};

  std::int32_t epoch = 0;

  void fields(auto& f) { f(epoch); }
};

struct StoredTopic {
  TopicId id;
  std::vector<std::int32_t> partitions;
  // Of holdings only: one for each partition.
  std::optional<std::vector<std::int32_t>> epochs;

  void fields(auto& f) {
    f(id);
    f(partitions);
    f(epochs, tagged(0, 0));
  }
};

struct TargetValue {
  static constexpr ValueLayout layout{};

  std::vector<StoredTopic> topics;

  void fields(auto& f) { f(topics); }
};

struct HoldingsValue {
  static constexpr ValueLayout layout{};

  std::int32_t epoch = 0;
  std::int32_t previous_epoch = 0;
  Holdings::State state{};
  std::vector<StoredTopic> assigned;
  std::vector<StoredTopic> revoked;

  void fields(auto& f) {
    f(epoch);
    f(previous_epoch);
    f(state);
    f(assigned);
    f(revoked);
  }
};

struct PatternValue {
  static constexpr ValueLayout layout{};

  std::vector<std::string> topics;
  // Kafka notes here when it searched. We search again after every load.
  std::int64_t metadata_offset = 0;
  std::int64_t time = 0;

  void fields(auto& f) {
    f(topics);
    f(metadata_offset);
    f(time);
  }
};

TargetValue to_value(const PartitionSet& target);
HoldingsValue to_value(const Holdings& holdings);
PartitionSet from_value(const TargetValue& value);
Holdings from_value(const HoldingsValue& value);

}  // namespace reprise
