// All of a classic group but for its joins and its record.
#include "core/group/classic_group.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

// Every version of a consumer's metadata begins like this.
struct SubscriptionStart {
  Version version = 0;
  std::vector<std::string> topics;

  void fields(auto& f) {
    f(version);
    f(topics);
  }
};

}  // namespace

std::string_view ClassicGroup::state_name() const {
  switch (state_) {
    case State::empty:
      return "Empty";
    case State::preparing:
      return "PreparingRebalance";
    case State::completing:
      return "CompletingRebalance";
    case State::stable:
      return "Stable";
  }
  return {};
}

std::size_t ClassicGroup::weight() const {
  constexpr std::size_t of_a_promised_id = 256;
  return members_.weight() + stored_weight_ + of_a_promised_id * promised_ids_.size();
}

void ClassicGroup::enter(State state, const GroupStep& step) {
  state_ = state;
  changed_ = step.wall;
}

ClassicRoster ClassicGroup::roster() const {
  ClassicRoster roster{protocol_type_, generation_, protocol_};
  roster.members.reserve(members_.size());
  for (const auto& [id, member] : members_) roster.members.push_back(member);
  return roster;
}

std::unique_ptr<ClassicGroup> ClassicGroup::take_over(const GroupHost& host, std::string id,
                                                      ClassicRoster roster, GroupStep& step) {
  auto group = std::make_unique<ClassicGroup>(host, std::move(id));
  for (ClassicMember& member : roster.members) group->members_.add(std::move(member));
  group->protocol_type_ = std::move(roster.protocol_type);
  group->generation_ = roster.generation;
  group->protocol_ = group->members_.vote();
  if (!group->members_.empty()) {
    invariant(group->protocol_.has_value(), "a group's members have a protocol in common");
    group->leader_ = group->members_.begin()->first;
  }
  group->enter(group->members_.empty() ? State::empty : State::stable, step);
  group->store(step);
  group->on_loaded(step);
  return group;
}

void ClassicGroup::on_loaded(GroupStep& step) {
  subscriptions_ = read_subscriptions();
  for (auto& [id, member] : members_) renew_session(member, step.now);
  if (std::cmp_greater(members_.size(), host().settings.max_size)) {
    rebalance("it has more members than group.max.size", step);
  }
}

void ClassicGroup::abandon(ErrorCode error) {
  for (auto& [id, member] : members_) members_.turn_away(member, error);
}

// Time.

Instant ClassicGroup::deadline_in(Duration time, Instant now) {
  const Instant deadline = now + time;
  next_deadline_ = std::min(deadline, next_deadline_.value_or(deadline));
  return deadline;
}

void ClassicGroup::renew_session(Member& member, Instant now) {
  member.session_ends = deadline_in(member.session_timeout, now);
}

void ClassicGroup::on_time(GroupStep& step) {
  std::erase_if(promised_ids_, [&](const auto& promise) { return promise.second <= step.now; });
  end_silent_sessions(step);
  end_joining_if_all_came(step);
  if (phase_ends_ && *phase_ends_ <= step.now) end_phase(step);
  find_next_deadline();
}

void ClassicGroup::end_silent_sessions(GroupStep& step) {
  std::vector<std::string> silent;
  for (const auto& [id, member] : members_) {
    if (!member.is_waiting() && member.session_ends <= step.now) silent.push_back(id);
  }
  if (silent.empty()) return;
  for (const std::string& id : silent) members_.remove(id);
  host().probes.reached("a classic member's session ends");
  rebalance(fmt::format("the session of {} has ended", quote(silent.front())), step);
}

void ClassicGroup::end_phase(GroupStep& step) {
  phase_ends_.reset();
  if (state_ == State::preparing) return end_joining(step);

  std::vector<std::string> late;
  for (const auto& [id, member] : members_) {
    if (member.owes_sync) late.push_back(id);
  }
  if (late.empty()) return;
  for (const std::string& id : late) members_.remove(id);
  host().probes.reached("a classic member does not sync in time");
  rebalance(fmt::format("{} has not synced in time", quote(late.front())), step);
}

void ClassicGroup::find_next_deadline() {
  next_deadline_ = phase_ends_;
  const auto mind = [this](Instant deadline) {
    next_deadline_ = std::min(deadline, next_deadline_.value_or(deadline));
  };
  for (const auto& [id, deadline] : promised_ids_) mind(deadline);
  for (const auto& [id, member] : members_) {
    if (!member.is_waiting()) mind(member.session_ends);
  }
}

// Syncs, heartbeats and farewells.

Result<void> ClassicGroup::check_claim(const MemberClaim& claim) const {
  TRY(members_.check(claim.member_id, claim.instance_id));
  if (claim.generation == generation_) return {};
  return fail(ErrorCode::illegal_generation, "the generation is {}, not {}", generation_,
              claim.generation);
}

Result<void> ClassicGroup::check_sync(const Sync& sync) const {
  TRY(check_claim(sync.claim));
  const bool names_another_type = sync.protocol_type && sync.protocol_type != protocol_type_;
  const bool names_another_protocol = sync.protocol && protocol_ && sync.protocol != protocol_;
  if (names_another_type || names_another_protocol) {
    return Error{ErrorCode::inconsistent_group_protocol};
  }
  if (state_ == State::preparing) return Error{ErrorCode::rebalance_in_progress};
  return {};
}

Future<Synced> ClassicGroup::sync(const Sync& sync, GroupStep& step) {
  TRY(check_sync(sync));
  Member& member = *members_.find(sync.claim.member_id);
  if (state_ == State::completing && member.id == leader_) TRY(assign(sync.assignments, step));
  member.owes_sync = false;
  renew_session(member, step.now);
  if (state_ == State::completing) return member.hold_sync();
  return Result<Synced>{synced(member)};
}

Result<void> ClassicGroup::assign(const std::vector<Sync::Assignment>& assignments,
                                  GroupStep& step) {
  std::size_t bytes = 0;
  for (const Sync::Assignment& given : assignments) bytes += given.assignment.size();
  if (bytes > most_bytes) {
    host().log.warning("group {} cannot keep assignments of {} bytes", quote(id()), bytes);
    return Error{ErrorCode::unknown_server_error};
  }

  for (auto& [id, member] : members_) member.assignment = {};
  for (const auto& [id, assignment] : assignments) {
    Member* member = members_.find(id);
    if (member != nullptr) member->assignment = Bytes::copy_of(assignment.view());
  }
  enter(State::stable, step);
  store(step);
  host().log.info("group {} is stable in generation {}, with {} member(s)", quote(id()),
                  generation_, members_.size());
  for (auto& [id, member] : members_) {
    if (member.is_waiting()) renew_session(member, step.now);
    member.answer_sync(synced(member));
  }
  return {};
}

Synced ClassicGroup::synced(const Member& member) const {
  return {protocol_type_, protocol_, member.assignment};
}

Result<void> ClassicGroup::heartbeat(const MemberClaim& claim, GroupStep& step) {
  TRY(check_claim(claim));
  renew_session(*members_.find(claim.member_id), step.now);
  if (state_ == State::preparing) return Error{ErrorCode::rebalance_in_progress};
  return {};
}

// An operator may name a static member by its instance id alone.
Result<void> ClassicGroup::let_go(const MemberClaim& leaver) {
  const Member* named = leaver.instance_id ? members_.find_instance(*leaver.instance_id) : nullptr;
  const std::string id = leaver.member_id.empty() && named ? named->id : leaver.member_id;
  TRY(members_.check(id, leaver.instance_id));
  members_.remove(id);
  return {};
}

std::vector<ErrorCode> ClassicGroup::leave(std::span<const MemberClaim> leavers, GroupStep& step) {
  const std::size_t before = members_.size();
  std::vector<ErrorCode> outcomes;
  outcomes.reserve(leavers.size());
  for (const MemberClaim& leaver : leavers) {
    const bool was_only_promised = promised_ids_.erase(leaver.member_id) > 0;
    outcomes.push_back(was_only_promised ? ErrorCode::none : let_go(leaver).code());
  }
  if (members_.size() < before) rebalance("a member has left", step);
  end_joining_if_all_came(step);
  return outcomes;
}

// Offsets.

Result<void> ClassicGroup::check_commit(const CommitClaim& committer,
                                        std::span<const PartitionId> /*partitions*/, Instant now) {
  const MemberClaim& claim = committer.claim;
  // A tool, or a consumer that chooses its own partitions.
  if (claim.generation < 0 && is_empty()) return {};
  // Producers need not say for which member they commit, and the older ones cannot.
  const bool is_anonymous = claim.generation < 0 && claim.member_id.empty() && !claim.instance_id;
  if (is_anonymous && committer.is_transactional) return {};

  TRY(check_claim(claim));
  if (committer.is_transactional) return {};
  if (state_ == State::completing) return Error{ErrorCode::rebalance_in_progress};
  renew_session(*members_.find(claim.member_id), now);
  return {};
}

std::optional<ClassicGroup::Topics> ClassicGroup::read_subscriptions() const {
  if (protocol_type_ != consumer_protocol_type || !protocol_) return std::nullopt;
  Topics topics;
  for (const auto& [id, member] : members_) {
    const Bytes* metadata = member.metadata(*protocol_);
    if (metadata == nullptr) return std::nullopt;
    const Result<SubscriptionStart> subscription = decode<SubscriptionStart>(*metadata, {});
    if (!subscription) return std::nullopt;
    topics.insert(subscription->topics.begin(), subscription->topics.end());
  }
  return topics;
}

bool ClassicGroup::subscribes_to(std::string_view topic) const {
  return !is_empty() && (!subscriptions_ || subscriptions_->contains(topic));
}

std::optional<Timestamp> ClassicGroup::unused_since(std::string_view topic,
                                                    Timestamp committed) const {
  if (is_empty()) return std::max(changed_, committed);
  if (!is_stable() || subscribes_to(topic)) return std::nullopt;
  return committed;
}

}  // namespace reprise
