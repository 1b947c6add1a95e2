// A group of the consumer protocol (KIP-848), in which the broker assigns and nobody waits for the
// whole group. It has three kinds of epoch, each of which follows the one before:
//
//   the group's       rises when members, subscriptions or subscribed topics change
//   the assignment's  catches up at the next heartbeat, which gives every member a target
//   each member's     catches up once the member has given up what is not in its target
//
// A partition is handed out only when its last owner has let go of it, or has been removed.
//
// Members of the classic protocol can belong to it too. Their generation is their epoch: each is
// told to rebalance on its own, takes a step when it joins, and hears the outcome when it syncs.
#pragma once

#include <map>

#include "core/group/consumer_heartbeat.hpp"
#include "core/group/consumer_roster.hpp"
#include "core/group/consumer_timers.hpp"

namespace reprise {

class ClassicGroup;

class ConsumerGroup final : public Group {
 public:
  // Of topic names and classic metadata.
  static constexpr std::size_t most_bytes_per_member = std::size_t{1} << 20;

  ConsumerGroup(const GroupHost& host, std::string group_id)
      : Group(host, std::move(group_id)), roster_(id()) {}

  // A blank group takes in the members of a classic one. After an error it is of no use.
  Result<void> take_over(const ClassicGroup& classic, GroupStep& step);
  // After an error nothing has changed.
  Result<ConsumerAnswer> answer(const ConsumerHeartbeat& heartbeat, GroupStep& step);

  const ConsumerRoster& roster() const { return roster_; }
  // The one that most members ask for.
  std::string_view assignor() const;

  GroupKind kind() const override { return GroupKind::consumer; }
  std::string_view state_name() const override;
  std::string_view protocol_type() const override { return consumer_protocol_type; }
  bool is_empty() const override { return roster_.members().empty(); }
  std::size_t member_count() const override { return roster_.members().size(); }
  std::size_t weight() const override { return roster_.weight(); }

  Result<void> replay(const GroupRecord& record) override { return roster_.replay(record); }
  bool is_stored() const override { return roster_.is_stored(); }
  void write_tombstones(GroupStep& step) const override { roster_.write_tombstones(step); }

  void on_loaded(GroupStep& step) override;
  void on_topics_changed(GroupStep& step) override;
  std::optional<Instant> next_deadline() const override;
  void on_time(GroupStep& step) override;

  Future<Joined> join(Join join, GroupStep& step) override;
  Future<Synced> sync(const Sync& sync, GroupStep& step) override;
  Result<void> heartbeat(const MemberClaim& claim, GroupStep& step) override;
  std::vector<ErrorCode> leave(std::span<const MemberClaim> leavers, GroupStep& step) override;

  Result<void> check_commit(const CommitClaim& committer, std::span<const PartitionId> partitions,
                            Instant now) override;
  Result<void> check_fetch(const std::optional<std::string>& member_id,
                           std::int32_t epoch) const override;
  bool subscribes_to(std::string_view topic) const override {
    return roster_.may_subscribe_to(topic);
  }

 private:
  using Duty = MemberTimers::Duty;

  // Members, in consumer_group.cpp.
  Result<const ConsumerMember*> identify(const std::string& member_id,
                                         const std::optional<std::string>& instance_id) const;
  Result<void> check_room(const std::string& member_id,
                          const std::optional<std::string>& instance_id) const;
  Result<void> check_entry(const std::string& member_id, const ConsumerHeartbeat& heartbeat) const;
  Result<void> check_epoch(const ConsumerHeartbeat& heartbeat) const;
  Result<ConsumerAnswer> answer_leaver(const ConsumerHeartbeat& heartbeat, GroupStep& step);
  // The member, or the one that it is about to replace. Null if it is new.
  const ConsumerMember* known_as(const std::string& member_id,
                                 const std::optional<std::string>& instance_id) const;
  Result<void> admit(const std::string& member_id, MemberProfile profile, GroupStep& step);
  void advance(const std::string& member_id, const std::optional<PartitionSet>& owned,
               GroupStep& step);
  void expel(const std::string& member_id, GroupStep& step);
  void after_departures(GroupStep& step);
  void renew_session(const std::string& member_id, Instant now);
  void expect(const std::string& member_id, Duty duty, Instant now);

  // Epochs and targets, in consumer_group_targets.cpp.
  void catch_up(GroupStep& step);
  void begin_epoch_if_needed(GroupStep& step);
  bool puts_off_assigning(Instant now) const;
  void assign_targets(GroupStep& step);
  void search(const std::string& pattern, GroupStep& step);
  std::int64_t hash_of_topics() const;
  bool needs_targets() const;
  bool is_stable() const;

  // Members of the classic protocol, in consumer_group_classic.cpp.
  Result<Joined> admit_classic(Join join, GroupStep& step);
  Result<void> check_protocols(const Join& join) const;
  Result<const ConsumerMember*> identify_classic(const MemberClaim& claim) const;
  bool should_rejoin(const ConsumerMember& member) const;

  // In consumer_group_migration.cpp.
  bool can_go_back() const;
  void go_back(bool is_settled, GroupStep& step);

  ConsumerRoster roster_;
  MemberTimers timers_;
  // Members or subscriptions have changed in this step.
  bool needs_epoch_ = false;
  // The cluster's topics have changed since they were last compared, or searched.
  bool are_topics_stale_ = false;
  bool are_matches_stale_ = false;
  // Patterns that wait to be searched for, and searches under way. They take a step at a time.
  std::map<std::string, std::optional<PatternSearch>> searches_;
  Instant next_search_;
  // Of a large group.
  Instant next_assignment_;
};

// `other` is the group that has this id instead, if any.
Error no_such_consumer_group(std::string_view id, const Group* other);

}  // namespace reprise
