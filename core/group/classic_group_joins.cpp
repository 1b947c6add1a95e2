// How members come into a classic group, and how their joins end in a generation.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/group/classic_group.hpp"

namespace reprise {
namespace {

constexpr std::size_t most_promised_ids = 10'000;

Future<Joined> refused_join(ErrorCode error, std::string member_id) {
  return Result<Joined>{Joined{.error = error, .member_id = std::move(member_id)}};
}

}  // namespace

Future<Joined> ClassicGroup::join(Join join, GroupStep& step) {
  if (!has_room_for(join.member)) {
    if (members_.find(join.member.id) != nullptr) {
      members_.remove(join.member.id, ErrorCode::group_max_size_reached);
      rebalance("a member no longer fits", step);
    }
    promised_ids_.erase(join.member.id);
    end_joining_if_all_came(step);
    return refused_join(ErrorCode::group_max_size_reached, {});
  }
  if (!suits(join)) return refused_join(ErrorCode::inconsistent_group_protocol, join.member.id);
  if (join.member.id.empty()) return join_afresh(std::move(join), step);
  return join_again(std::move(join), step);
}

// While the group is preparing, the places go to those who come first. That is how a group shrinks
// to a limit that has been lowered.
bool ClassicGroup::has_room_for(const ClassicMember& joiner) const {
  const bool restarts = joiner.id.empty() && joiner.instance_id;
  const Member* known =
      restarts ? members_.find_instance(*joiner.instance_id) : members_.find(joiner.id);
  const std::size_t of_others = members_.weight() - (known ? ClassicMembers::weight_of(*known) : 0);
  if (of_others + ClassicMembers::weight_of(joiner) > most_bytes) return false;

  const auto most = static_cast<std::size_t>(host().settings.max_size);
  if (state_ == State::preparing) {
    return members_.joining() < most || (known && known->is_joining());
  }
  return members_.size() < most || known != nullptr;
}

bool ClassicGroup::suits(const Join& join) const {
  const auto is_common = [this](const GroupProtocol& offer) {
    return members_.all_support(offer.name);
  };
  const bool has_the_type =
      is_empty() ? !join.protocol_type.empty() : join.protocol_type == protocol_type_;
  return has_the_type && std::ranges::any_of(join.member.protocols, is_common);
}

Future<Joined> ClassicGroup::join_afresh(Join join, GroupStep& step) {
  ClassicMember& joiner = join.member;
  joiner.id = new_member_id(host().random, joiner.instance_id.value_or(joiner.client_id));
  if (joiner.instance_id) {
    const Member* former = members_.find_instance(*joiner.instance_id);
    if (former == nullptr) return admit(std::move(join), step);
    return replace_static_member(std::move(join), std::string{former->id}, step);
  }
  if (!join.can_be_told_its_id) return admit(std::move(join), step);

  // A client that learns its id first leaves no second member behind if it has to ask again.
  if (promised_ids_.size() >= most_promised_ids) {
    return refused_join(ErrorCode::coordinator_load_in_progress, {});
  }
  promised_ids_[joiner.id] = deadline_in(joiner.session_timeout, step.now);
  return refused_join(ErrorCode::member_id_required, joiner.id);
}

Future<Joined> ClassicGroup::join_again(Join join, GroupStep& step) {
  ClassicMember& joiner = join.member;
  if (!joiner.instance_id && promised_ids_.erase(joiner.id) > 0) {
    return admit(std::move(join), step);
  }
  const Result<void> known = members_.check(joiner.id, joiner.instance_id);
  if (!known) return refused_join(known.code(), joiner.id);

  // A member that brings nothing new has only missed the answer. But a stable group's leader joins
  // because it sees a reason to assign anew, such as more partitions.
  Member& member = *members_.find(joiner.id);
  const bool wants_to_assign = is_stable() && member.id == leader_;
  if (state_ != State::preparing && member.protocols == joiner.protocols && !wants_to_assign) {
    renew_session(member, step.now);
    return Result<Joined>{joined(member)};
  }
  members_.update(member, std::move(joiner));
  return await_generation(member, "joins again", step);
}

Future<Joined> ClassicGroup::admit(Join join, GroupStep& step) {
  protocol_type_ = std::move(join.protocol_type);
  if (gathering_) gathering_->has_grown = true;
  if (members_.empty()) leader_ = join.member.id;
  return await_generation(members_.add(std::move(join.member)), "joins", step);
}

Future<Joined> ClassicGroup::replace_static_member(Join join, const std::string& old_id,
                                                   GroupStep& step) {
  host().probes.reached("a static member takes its own place");
  join.member.assignment = members_.find(old_id)->assignment;
  members_.remove(old_id, ErrorCode::fenced_instance_id);
  Member& member = members_.add(std::move(join.member));
  const bool leads = leader_ == old_id;
  if (leads) leader_ = member.id;

  // While the group is completing, the leader may be assigning to the old id.
  if (!is_stable() || members_.vote() != protocol_) {
    return await_generation(member, "has restarted", step);
  }
  renew_session(member, step.now);
  subscriptions_ = read_subscriptions();
  store(step);

  // Nobody would hear of its assignments. A client that cannot be told so must not know it leads.
  Joined answer = joined(member);
  answer.skips_assignment = leads && join.can_skip_assignment;
  if (leads && !join.can_skip_assignment) {
    answer.leader = old_id;
    answer.members.clear();
  }
  return Result<Joined>{std::move(answer)};
}

Future<Joined> ClassicGroup::await_generation(Member& member, std::string_view reason,
                                              GroupStep& step) {
  Future<Joined> answer = members_.hold_join(member);
  rebalance(fmt::format("{} {}", quote(member.id), reason), step);
  return answer;
}

Joined ClassicGroup::joined(const Member& member) const {
  Joined answer{.member_id = member.id,
                .generation = generation_,
                .protocol_type = protocol_type_,
                .protocol = protocol_,
                .leader = leader_};
  if (member.id != leader_) return answer;
  answer.members.reserve(members_.size());
  for (const auto& [id, other] : members_) {
    answer.members.push_back({id, other.instance_id, *other.metadata(*protocol_)});
  }
  return answer;
}

void ClassicGroup::rebalance(std::string_view reason, GroupStep& step) {
  if (state_ == State::preparing) return end_joining_if_all_came(step);
  host().log.info("group {} rebalances after generation {}: {}", quote(id()), generation_, reason);
  for (auto& [id, member] : members_) {
    if (member.is_waiting()) renew_session(member, step.now);
    member.answer_sync(Error{ErrorCode::rebalance_in_progress});
    member.owes_sync = false;
  }
  if (is_empty()) {
    gathering_ = {.latest_end = step.now + members_.longest_rebalance_timeout()};
    phase_ends_ = deadline_in(host().settings.initial_rebalance_delay, step.now);
  } else {
    limit_phase(step.now);
  }
  enter(State::preparing, step);
  end_joining_if_all_came(step);
}

// Heartbeats do not put this off, or one member that is stuck would hold up all the others.
void ClassicGroup::limit_phase(Instant now) {
  constexpr std::chrono::milliseconds shortest{100};
  phase_ends_.reset();
  if (!host().safeguards.guard_against(Safeguard::stuck_rebalance)) return;
  phase_ends_ = deadline_in(std::max(members_.longest_rebalance_timeout(), shortest), now);
}

void ClassicGroup::end_joining_if_all_came(GroupStep& step) {
  const bool all_came = members_.joining() == members_.size() && promised_ids_.empty();
  if (state_ == State::preparing && !gathering_ && all_came) end_joining(step);
}

void ClassicGroup::end_joining(GroupStep& step) {
  if (gathering_ && gathering_->has_grown && step.now < gathering_->latest_end) {
    gathering_->has_grown = false;
    const Duration left = gathering_->latest_end - step.now;
    const Duration delay = host().settings.initial_rebalance_delay;
    phase_ends_ = deadline_in(std::min(delay, left), step.now);
    return;
  }
  gathering_.reset();

  // A static member keeps its place until its session ends, or it misses the sync too.
  std::vector<std::string> absent;
  for (const auto& [id, member] : members_) {
    if (!member.is_joining() && !member.instance_id) absent.push_back(id);
  }
  if (!absent.empty()) host().probes.reached("a classic member does not join in time");
  for (const std::string& id : absent) members_.remove(id);

  const bool nobody_could_lead = members_.joining() == 0 && !members_.empty();
  if (nobody_could_lead) return limit_phase(step.now);
  begin_generation(step);
}

void ClassicGroup::begin_generation(GroupStep& step) {
  // Only a group that has gone through two thousand million rebalances begins again.
  generation_ = generation_ == std::numeric_limits<std::int32_t>::max() ? 1 : generation_ + 1;
  protocol_ = members_.vote();
  subscriptions_ = read_subscriptions();
  if (members_.empty()) {
    leader_.clear();
    phase_ends_.reset();
    enter(State::empty, step);
    return store(step);
  }
  invariant(protocol_.has_value(), "a group's members have a protocol in common");

  const Member* leader = members_.find(leader_);
  if (leader == nullptr || !leader->is_joining()) {
    const auto is_joining = [](const auto& entry) { return entry.second.is_joining(); };
    leader_ = std::find_if(members_.begin(), members_.end(), is_joining)->first;
  }
  enter(State::completing, step);
  limit_phase(step.now);
  store_new_static_ids(step);
  for (auto& [id, member] : members_) {
    member.owes_sync = true;
    if (!member.is_joining()) continue;
    members_.answer_join(member, joined(member));
    renew_session(member, step.now);
  }
}

}  // namespace reprise
