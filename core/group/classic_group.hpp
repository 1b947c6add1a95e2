// A group of the classic protocol, in which the members' leader assigns and the coordinator only
// keeps the turns:
//
//   empty -> preparing -> completing -> stable
//
// While it is preparing, joins wait until every member has joined or the time is up. That begins a
// generation, and syncs wait for the leader's, which brings the assignments. Any member that comes,
// goes or changes sends the group back to preparing. Whether members give up everything then
// (eager) or only what moves (cooperative) is their own affair.
//
// A generation is stored with its assignments, before any member hears of them. So a new
// coordinator goes on with the last one in which anybody owned anything, and needs no rebalance.
#pragma once

#include <map>
#include <set>

#include "core/group/classic_members.hpp"
#include "core/group/classic_records.hpp"
#include "core/group/group.hpp"

namespace reprise {

class ClassicGroup final : public Group {
 public:
  // What members may bring together, both as metadata and as assignments.
  static constexpr std::size_t most_bytes = std::size_t{16} << 20;

  using Group::Group;

  // A stable group of these members, which is stored. It chooses the protocol and the leader.
  static std::unique_ptr<ClassicGroup> take_over(const GroupHost& host, std::string id,
                                                 ClassicRoster roster, GroupStep& step);
  // Has every member join again, unless they are doing so already.
  void rebalance(std::string_view reason, GroupStep& step);

  ClassicRoster roster() const;
  bool is_stable() const { return state_ == State::stable; }

  GroupKind kind() const override { return GroupKind::classic; }
  std::string_view state_name() const override;
  std::string_view protocol_type() const override { return protocol_type_; }
  bool is_empty() const override { return state_ == State::empty; }
  std::size_t member_count() const override { return members_.size(); }
  std::size_t weight() const override;

  Result<void> replay(const GroupRecord& record) override;
  bool is_stored() const override { return stored_.has_value(); }
  void write_tombstones(GroupStep& step) const override;

  void on_loaded(GroupStep& step) override;
  std::optional<Instant> next_deadline() const override { return next_deadline_; }
  void on_time(GroupStep& step) override;
  void abandon(ErrorCode error) override;

  Future<Joined> join(Join join, GroupStep& step) override;
  Future<Synced> sync(const Sync& sync, GroupStep& step) override;
  Result<void> heartbeat(const MemberClaim& claim, GroupStep& step) override;
  std::vector<ErrorCode> leave(std::span<const MemberClaim> leavers, GroupStep& step) override;

  Result<void> check_commit(const CommitClaim& committer, std::span<const PartitionId> partitions,
                            Instant now) override;
  bool subscribes_to(std::string_view topic) const override;
  std::optional<Timestamp> unused_since(std::string_view topic, Timestamp committed) const override;

 private:
  enum class State { empty, preparing, completing, stable };
  using Member = ClassicMembers::Member;
  using Topics = std::set<std::string, std::less<>>;

  // The first rebalance of a group that was empty goes on while members keep coming.
  struct Gathering {
    Instant latest_end;
    bool has_grown = false;
  };

  void enter(State state, const GroupStep& step);
  void store(GroupStep& step);
  void keep_as_stored(ClassicGroupValue value);
  void store_new_static_ids(GroupStep& step);
  std::optional<Topics> read_subscriptions() const;

  Instant deadline_in(Duration time, Instant now);
  void renew_session(Member& member, Instant now);
  void end_silent_sessions(GroupStep& step);
  void end_phase(GroupStep& step);
  void find_next_deadline();

  Result<void> check_claim(const MemberClaim& claim) const;
  Result<void> check_sync(const Sync& sync) const;
  Result<void> assign(const std::vector<Sync::Assignment>& assignments, GroupStep& step);
  Synced synced(const Member& member) const;
  Result<void> let_go(const MemberClaim& leaver);

  // In classic_group_joins.cpp.
  bool has_room_for(const ClassicMember& joiner) const;
  bool suits(const Join& join) const;
  Future<Joined> join_afresh(Join join, GroupStep& step);
  Future<Joined> join_again(Join join, GroupStep& step);
  Future<Joined> admit(Join join, GroupStep& step);
  Future<Joined> replace_static_member(Join join, const std::string& old_id, GroupStep& step);
  Future<Joined> await_generation(Member& member, std::string_view reason, GroupStep& step);
  Joined joined(const Member& member) const;
  void limit_phase(Instant now);
  void end_joining_if_all_came(GroupStep& step);
  void end_joining(GroupStep& step);
  void begin_generation(GroupStep& step);

  State state_ = State::empty;
  Timestamp changed_;
  // Empty as long as the group has only ever kept offsets.
  std::string protocol_type_;
  std::int32_t generation_ = 0;
  std::optional<std::string> protocol_;
  std::string leader_;
  ClassicMembers members_;
  // Nothing if they cannot be told.
  std::optional<Topics> subscriptions_;
  // Ids that were handed out and have not joined yet, and until when they may.
  std::map<std::string, Instant> promised_ids_;

  std::optional<Gathering> gathering_;
  // Of the joining or of the syncing.
  std::optional<Instant> phase_ends_;
  // No deadline is sooner.
  std::optional<Instant> next_deadline_;

  // What the next coordinator will find.
  std::optional<ClassicGroupValue> stored_;
  std::size_t stored_weight_ = 0;
};

}  // namespace reprise
