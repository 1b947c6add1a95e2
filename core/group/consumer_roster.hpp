#pragma once

#include <map>
#include <string>

#include "core/group/consumer_member.hpp"
#include "core/group/group.hpp"
#include "core/group/pattern.hpp"

namespace reprise {

// All that a consumer group stores. It decides nothing. Each change adds its own record to the
// step, so what is held and what is written cannot part.
class ConsumerRoster {
 public:
  using Members = std::map<std::string, ConsumerMember, std::less<>>;

  struct Contents {
    // Rises with whatever calls for a new assignment.
    std::int32_t epoch = 1;
    // Of the subscribed topics' ids and sizes, when that epoch began.
    std::int64_t topics_hash = 0;
    // The epoch for which the members' targets were worked out.
    std::int32_t assignment_epoch = 1;
    Members members;
    // The topics that each pattern matched when it was last searched for.
    std::map<std::string, TopicNames> matches;

    bool operator==(const Contents&) const = default;
  };

  explicit ConsumerRoster(std::string group_id) : group_id_(std::move(group_id)) {}

  // A compacted log passes through states that never were. So replay() only keeps the latest of
  // each record, and the questions below can be asked after finish_replay().
  Result<void> replay(const GroupRecord& record);
  void finish_replay();
  bool is_stored() const { return is_stored_; }
  void write_tombstones(GroupStep& step) const;

  const Contents& contents() const { return contents_; }
  const Members& members() const { return contents_.members; }
  const PartitionOwners& owners() const { return owners_; }
  // Roughly what all this takes in memory.
  std::size_t weight() const;
  // Each is null if there is none.
  const ConsumerMember* member(std::string_view id) const;
  const std::string* holder_of(const std::optional<std::string>& instance_id) const;

  std::size_t votes_for(std::string_view assignor) const;
  std::vector<std::string> patterns() const;
  bool has_pattern(std::string_view pattern) const { return patterns_.contains(pattern); }
  // By name or by pattern, whether or not the topics exist.
  TopicNames subscription_of(const MemberProfile& profile) const;
  TopicNames subscribed_topics() const;
  // True also while a pattern has not been searched for.
  bool may_subscribe_to(std::string_view topic) const;

  void set_epoch(std::int32_t epoch, std::int64_t topics_hash, GroupStep& step);
  void set_assignment_epoch(std::int32_t epoch, GroupStep& step);
  // These write nothing if nothing changes. The first adds the member if it is new.
  void set_profile(const std::string& id, MemberProfile profile, GroupStep& step);
  void set_target(const std::string& id, PartitionSet target, GroupStep& step);
  void set_holdings(const std::string& id, Holdings holdings, GroupStep& step);
  // Whether the subscription has changed. A pattern that no member has is passed over.
  bool set_matches(const std::string& pattern, TopicNames topics, GroupStep& step);
  void remove(const std::string& id, GroupStep& step);
  // All that the member has goes to a new id, which may be the same.
  void rename(const std::string& id, const std::string& new_id, GroupStep& step);

 private:
  using Counts = std::map<std::string, std::size_t, std::less<>>;

  Result<void> replay_value(const GroupRecord& record);
  Result<void> replay_tombstone(const GroupRecord& record);
  void write(Record record, GroupStep& step);
  void write_tombstones(const std::string& id, GroupStep& step) const;
  void forget_if_unused(const std::string& pattern, GroupStep& step);

  void index(const std::string& id, const MemberProfile& profile);
  void index(const std::string& id, const Holdings& holdings);
  void unindex(const MemberProfile& profile);
  void unindex(const Holdings& holdings);

  const std::string group_id_;
  Contents contents_;
  bool is_stored_ = false;

  PartitionOwners owners_;
  std::map<std::string, std::string> instance_holders_;
  Counts named_topics_;
  Counts patterns_;
  Counts assignors_;
  std::size_t profiles_weight_ = 0;
};

}  // namespace reprise
