#pragma once

#include <map>

#include "core/env/clock.hpp"
#include "core/env/future.hpp"
#include "core/group/classic_messages.hpp"

namespace reprise {

// The members of a classic group, with the tallies that spare a join from visiting all of them.
class ClassicMembers {
 public:
  // Its ids and protocols change only through ClassicMembers.
  class Member : public ClassicMember {
   public:
    explicit Member(ClassicMember member) : ClassicMember(std::move(member)) {}

    bool is_joining() const { return joining_.has_value(); }
    // It cannot send heartbeats meanwhile, so its session does not end.
    bool is_waiting() const { return joining_ || syncing_; }

    Future<Synced> hold_sync();
    // Does nothing unless it waits for that.
    void answer_sync(Result<Synced> answer);

    Instant session_ends;
    bool owes_sync = false;

   private:
    friend ClassicMembers;
    std::optional<Promise<Joined>> joining_;
    std::optional<Promise<Synced>> syncing_;
  };

  // Roughly what a member takes in memory, but for its assignment.
  static std::size_t weight_of(const ClassicMember& member);

  auto begin() { return members_.begin(); }
  auto end() { return members_.end(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }
  bool empty() const { return members_.empty(); }
  std::size_t size() const { return members_.size(); }
  std::size_t joining() const { return joining_; }
  std::size_t weight() const { return weight_; }

  // Each is null if there is no such member.
  Member* find(const std::string& id);
  const Member* find(const std::string& id) const;
  const Member* find_instance(const std::string& instance_id) const;
  // Fails with fenced_instance_id or unknown_member_id.
  Result<void> check(const std::string& id, const std::optional<std::string>& instance_id) const;

  Member& add(ClassicMember member);
  // Takes the protocols and the timeouts.
  void update(Member& member, ClassicMember asked);
  // If it waits, it gets the error.
  void remove(const std::string& id, ErrorCode error = ErrorCode::unknown_member_id);

  Future<Joined> hold_join(Member& member);
  // Does nothing unless it waits for that.
  void answer_join(Member& member, Joined answer);
  void turn_away(Member& member, ErrorCode error);

  bool all_support(const std::string& protocol) const;
  // Each votes for the first of its protocols that all support. Nothing if there is none.
  std::optional<std::string> vote() const;
  std::chrono::milliseconds longest_rebalance_timeout() const;

 private:
  void count_in(const ClassicMember& member);
  void count_out(const ClassicMember& member);

  std::map<std::string, Member> members_;
  std::map<std::string, std::string> ids_by_instance_;
  std::map<std::string, std::size_t> supporters_;
  std::size_t joining_ = 0;
  std::size_t weight_ = 0;
};

}  // namespace reprise
