#include "core/group/consumer_group_records.hpp"
#include "core/group/consumer_roster.hpp"

namespace reprise {

bool is_consumer_group_record(std::int16_t type) {
  return type == GroupEpochKey::type || type == ProfileKey::type ||
         type == AssignmentEpochKey::type || type == TargetKey::type || type == HoldingsKey::type ||
         type == PatternKey::type;
}

Result<void> ConsumerRoster::replay(const GroupRecord& record) {
  return record.is_tombstone() ? replay_tombstone(record) : replay_value(record);
}

Result<void> ConsumerRoster::replay_value(const GroupRecord& record) {
  is_stored_ = true;
  if (record.type() == GroupEpochKey::type) {
    const GroupEpochValue value = TRY(record.value<GroupEpochValue>());
    contents_.epoch = value.epoch;
    contents_.topics_hash = value.topics_hash.value_or(0);
    return {};
  }
  if (record.type() == AssignmentEpochKey::type) {
    contents_.assignment_epoch = TRY(record.value<AssignmentEpochValue>()).epoch;
    return {};
  }

  // The other keys are all alike.
  const std::string name = TRY(record.key<ProfileKey>()).name;
  if (record.type() == ProfileKey::type) {
    contents_.members[name].profile = TRY(record.value<MemberProfile>());
  } else if (record.type() == TargetKey::type) {
    contents_.members[name].target = from_value(TRY(record.value<TargetValue>()));
  } else if (record.type() == HoldingsKey::type) {
    contents_.members[name].holdings = from_value(TRY(record.value<HoldingsValue>()));
  } else {
    const PatternValue value = TRY(record.value<PatternValue>());
    contents_.matches[name] = TopicNames{value.topics.begin(), value.topics.end()};
  }
  return {};
}

// Compaction may have removed a part of a batch of tombstones, so each clears its own.
Result<void> ConsumerRoster::replay_tombstone(const GroupRecord& record) {
  if (record.type() == GroupEpochKey::type) {
    contents_ = {};
    is_stored_ = false;
    return {};
  }
  if (record.type() == AssignmentEpochKey::type) {
    contents_.assignment_epoch = Contents{}.assignment_epoch;
    return {};
  }

  const std::string name = TRY(record.key<ProfileKey>()).name;
  if (record.type() == PatternKey::type) {
    contents_.matches.erase(name);
    return {};
  }
  const auto member = contents_.members.find(name);
  if (member == contents_.members.end()) return {};
  if (record.type() == ProfileKey::type) {
    contents_.members.erase(member);
  } else if (record.type() == TargetKey::type) {
    member->second.target = {};
  } else {
    member->second.holdings = {};
  }
  return {};
}

void ConsumerRoster::finish_replay() {
  for (const auto& [id, member] : members()) {
    index(id, member.profile);
    index(id, member.holdings);
  }
}

}  // namespace reprise
