#include "core/group/consumer_roster.hpp"

#include <algorithm>
#include <utility>

#include "core/group/consumer_group_records.hpp"

namespace reprise {
namespace {

void count_one_fewer(auto& counts, const std::string& name) {
  const auto count = counts.find(name);
  if (--count->second == 0) counts.erase(count);
}

// Nothing for a blank one.
std::size_t weight_of(const MemberProfile& profile) {
  const std::size_t texts = profile.instance_id.value_or("").size() +
                            profile.rack.value_or("").size() + profile.client_id.size() +
                            profile.pattern.size();
  return 2 * (texts + profile.size()) + sizeof(std::string) * profile.topics.size();
}

}  // namespace

std::size_t ConsumerRoster::weight() const {
  constexpr std::size_t of_a_member = 1024;
  constexpr std::size_t of_a_partition = 320;
  constexpr std::size_t of_a_topic = 128;
  std::size_t topics = named_topics_.size();
  for (const auto& [pattern, matches] : contents_.matches) topics += matches.size();
  return profiles_weight_ + of_a_member * members().size() + of_a_partition * owners_.size() +
         of_a_topic * topics;
}

const ConsumerMember* ConsumerRoster::member(std::string_view id) const {
  const auto found = members().find(id);
  return found == members().end() ? nullptr : &found->second;
}

const std::string* ConsumerRoster::holder_of(const std::optional<std::string>& instance_id) const {
  if (!instance_id) return nullptr;
  const auto found = instance_holders_.find(*instance_id);
  return found == instance_holders_.end() ? nullptr : &found->second;
}

std::size_t ConsumerRoster::votes_for(std::string_view assignor) const {
  const auto found = assignors_.find(assignor);
  return found == assignors_.end() ? 0 : found->second;
}

std::vector<std::string> ConsumerRoster::patterns() const {
  std::vector<std::string> patterns;
  patterns.reserve(patterns_.size());
  for (const auto& [pattern, count] : patterns_) patterns.push_back(pattern);
  return patterns;
}

TopicNames ConsumerRoster::subscription_of(const MemberProfile& profile) const {
  TopicNames topics{profile.topics.begin(), profile.topics.end()};
  if (const auto found = contents_.matches.find(profile.pattern);
      found != contents_.matches.end()) {
    topics.insert(found->second.begin(), found->second.end());
  }
  return topics;
}

TopicNames ConsumerRoster::subscribed_topics() const {
  TopicNames topics;
  for (const auto& [topic, count] : named_topics_) topics.insert(topics.end(), topic);
  for (const auto& [pattern, matches] : contents_.matches) {
    topics.insert(matches.begin(), matches.end());
  }
  return topics;
}

bool ConsumerRoster::may_subscribe_to(std::string_view topic) const {
  if (named_topics_.contains(topic) || contents_.matches.size() < patterns_.size()) return true;
  return std::ranges::any_of(contents_.matches,
                             [&](const auto& entry) { return entry.second.contains(topic); });
}

void ConsumerRoster::set_epoch(std::int32_t epoch, std::int64_t topics_hash, GroupStep& step) {
  contents_.epoch = epoch;
  contents_.topics_hash = topics_hash;
  write(group_record(GroupEpochKey{group_id_}, GroupEpochValue{epoch, topics_hash}), step);
}

void ConsumerRoster::set_assignment_epoch(std::int32_t epoch, GroupStep& step) {
  contents_.assignment_epoch = epoch;
  write(group_record(AssignmentEpochKey{group_id_}, AssignmentEpochValue{epoch}), step);
}

void ConsumerRoster::set_profile(const std::string& id, MemberProfile profile, GroupStep& step) {
  const auto [entry, is_new] = contents_.members.try_emplace(id);
  MemberProfile& kept = entry->second.profile;
  if (!is_new && kept == profile) return;

  const MemberProfile old = std::exchange(kept, std::move(profile));
  unindex(old);
  index(id, kept);
  write(group_record(ProfileKey{group_id_, id}, kept), step);
  forget_if_unused(old.pattern, step);
}

void ConsumerRoster::set_target(const std::string& id, PartitionSet target, GroupStep& step) {
  PartitionSet& kept = contents_.members.at(id).target;
  if (kept == target) return;
  kept = std::move(target);
  write(group_record(TargetKey{group_id_, id}, to_value(kept)), step);
}

void ConsumerRoster::set_holdings(const std::string& id, Holdings holdings, GroupStep& step) {
  Holdings& kept = contents_.members.at(id).holdings;
  if (kept == holdings) return;
  unindex(kept);
  kept = std::move(holdings);
  index(id, kept);
  write(group_record(HoldingsKey{group_id_, id}, to_value(kept)), step);
}

bool ConsumerRoster::set_matches(const std::string& pattern, TopicNames topics, GroupStep& step) {
  if (!patterns_.contains(pattern)) return false;
  const auto [entry, is_new] = contents_.matches.try_emplace(pattern);
  const bool has_changed = entry->second != topics;
  if (!is_new && !has_changed) return false;

  const PatternValue value{.topics = {topics.begin(), topics.end()}, .time = step.wall.value};
  entry->second = std::move(topics);
  write(group_record(PatternKey{group_id_, pattern}, value), step);
  return has_changed;
}

void ConsumerRoster::remove(const std::string& id, GroupStep& step) {
  const auto gone = contents_.members.extract(id);
  unindex(gone.mapped().profile);
  unindex(gone.mapped().holdings);
  write_tombstones(gone.key(), step);
  forget_if_unused(gone.mapped().profile.pattern, step);
}

void ConsumerRoster::rename(const std::string& id, const std::string& new_id, GroupStep& step) {
  if (id == new_id) return;
  auto gone = contents_.members.extract(id);
  ConsumerMember& member = gone.mapped();
  unindex(member.profile);
  unindex(member.holdings);
  write_tombstones(gone.key(), step);

  set_profile(new_id, std::move(member.profile), step);
  set_target(new_id, std::move(member.target), step);
  set_holdings(new_id, std::move(member.holdings), step);
}

void ConsumerRoster::write(Record record, GroupStep& step) {
  is_stored_ = true;
  step.records.push_back(std::move(record));
}

// The epoch's goes last, because it ends the group in a replay.
void ConsumerRoster::write_tombstones(GroupStep& step) const {
  for (const auto& [id, member] : members()) write_tombstones(id, step);
  for (const auto& [pattern, matches] : contents_.matches) {
    step.records.push_back(group_tombstone(PatternKey{group_id_, pattern}));
  }
  step.records.push_back(group_tombstone(AssignmentEpochKey{group_id_}));
  step.records.push_back(group_tombstone(GroupEpochKey{group_id_}));
}

void ConsumerRoster::write_tombstones(const std::string& id, GroupStep& step) const {
  step.records.push_back(group_tombstone(HoldingsKey{group_id_, id}));
  step.records.push_back(group_tombstone(TargetKey{group_id_, id}));
  step.records.push_back(group_tombstone(ProfileKey{group_id_, id}));
}

void ConsumerRoster::forget_if_unused(const std::string& pattern, GroupStep& step) {
  if (!patterns_.contains(pattern) && contents_.matches.erase(pattern) > 0) {
    step.records.push_back(group_tombstone(PatternKey{group_id_, pattern}));
  }
}

void ConsumerRoster::index(const std::string& id, const MemberProfile& profile) {
  profiles_weight_ += weight_of(profile);
  if (profile.instance_id) instance_holders_[*profile.instance_id] = id;
  for (const std::string& topic : profile.topics) ++named_topics_[topic];
  if (!profile.pattern.empty()) ++patterns_[profile.pattern];
  if (profile.assignor) ++assignors_[*profile.assignor];
}

void ConsumerRoster::unindex(const MemberProfile& profile) {
  profiles_weight_ -= weight_of(profile);
  if (profile.instance_id) instance_holders_.erase(*profile.instance_id);
  for (const std::string& topic : profile.topics) count_one_fewer(named_topics_, topic);
  if (!profile.pattern.empty()) count_one_fewer(patterns_, profile.pattern);
  if (profile.assignor) count_one_fewer(assignors_, *profile.assignor);
}

void ConsumerRoster::index(const std::string& id, const Holdings& holdings) {
  for (const Grants* grants : {&holdings.assigned, &holdings.revoked}) {
    for (const auto& [partition, epoch] : *grants) {
      const bool was_free = owners_.try_emplace(partition, PartitionOwner{id, epoch}).second;
      invariant(was_free, "no partition has two owners in a consumer group");
    }
  }
}

void ConsumerRoster::unindex(const Holdings& holdings) {
  for (const Grants* grants : {&holdings.assigned, &holdings.revoked}) {
    for (const auto& [partition, epoch] : *grants) owners_.erase(partition);
  }
}

}  // namespace reprise
