// How members of a consumer group come, stay and go.
#include "core/group/consumer_group.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

MemberProfile profile_after(const ConsumerMember* known, const ConsumerHeartbeat& heartbeat) {
  MemberProfile profile = known != nullptr ? known->profile : MemberProfile{};
  if (heartbeat.instance_id) profile.instance_id = heartbeat.instance_id;
  if (heartbeat.rack) profile.rack = heartbeat.rack;
  if (heartbeat.topics) profile.subscribe(*heartbeat.topics);
  if (heartbeat.pattern) profile.pattern = *heartbeat.pattern;
  if (heartbeat.assignor) profile.assignor = heartbeat.assignor;
  if (heartbeat.rebalance_timeout_ms) {
    profile.rebalance_timeout_ms = *heartbeat.rebalance_timeout_ms;
  }
  profile.client_id = heartbeat.client_id;
  profile.client_host = heartbeat.client_host;
  profile.classic.reset();
  return profile;
}

// A client says everything again after any error, and so asks to hear everything again.
bool says_everything(const ConsumerHeartbeat& heartbeat) {
  return heartbeat.rebalance_timeout_ms && heartbeat.owned &&
         (heartbeat.topics || heartbeat.pattern);
}

std::string_view missed(MemberTimers::Duty duty) {
  if (duty == MemberTimers::Duty::heartbeat) return "its session has expired";
  return "it has not rebalanced in time";
}

}  // namespace

std::unique_ptr<Group> make_consumer_group(const GroupHost& host, std::string id) {
  return std::make_unique<ConsumerGroup>(host, std::move(id));
}

Error no_such_consumer_group(std::string_view id, const Group* other) {
  if (other == nullptr) {
    return fail(ErrorCode::group_id_not_found, "there is no group {}", quote(id));
  }
  return fail(ErrorCode::group_id_not_found, "group {} follows the classic protocol", quote(id));
}

Result<ConsumerAnswer> ConsumerGroup::answer(const ConsumerHeartbeat& heartbeat, GroupStep& step) {
  if (heartbeat.epoch < ConsumerHeartbeat::joining) return answer_leaver(heartbeat, step);

  std::string member_id = heartbeat.member_id;
  if (member_id.empty()) member_id = to_string(host().random.uuid());
  TRY(check_room(member_id, heartbeat.instance_id));
  const bool joins = heartbeat.epoch == ConsumerHeartbeat::joining;
  TRY(joins ? check_entry(member_id, heartbeat) : check_epoch(heartbeat));
  TRY(admit(member_id, profile_after(known_as(member_id, heartbeat.instance_id), heartbeat), step));
  catch_up(step);

  const Holdings& holdings = roster_.member(member_id)->holdings;
  const bool has_missed_an_answer = heartbeat.epoch != holdings.epoch;
  const Grants assigned_before = holdings.assigned;
  advance(member_id, heartbeat.owned, step);
  renew_session(member_id, step.now);

  ConsumerAnswer answer{.member_id = member_id, .epoch = holdings.epoch};
  if (says_everything(heartbeat) || has_missed_an_answer || holdings.assigned != assigned_before) {
    answer.assignment = partitions_of(holdings.assigned);
  }
  return answer;
}

Result<ConsumerAnswer> ConsumerGroup::answer_leaver(const ConsumerHeartbeat& heartbeat,
                                                    GroupStep& step) {
  const std::string& member_id = heartbeat.member_id;
  const ConsumerMember* member = TRY(identify(member_id, heartbeat.instance_id));
  if (heartbeat.epoch == ConsumerHeartbeat::away) {
    Holdings holdings = member->holdings;
    holdings.epoch = ConsumerHeartbeat::away;
    holdings.revoked.clear();
    roster_.set_holdings(member_id, std::move(holdings), step);
    timers_.cancel(member_id, Duty::rebalance);
  } else {
    expel(member_id, step);
    after_departures(step);
  }
  return ConsumerAnswer{.member_id = member_id, .epoch = heartbeat.epoch};
}

Result<const ConsumerMember*> ConsumerGroup::identify(
    const std::string& member_id, const std::optional<std::string>& instance_id) const {
  if (instance_id) {
    const std::string* holder = roster_.holder_of(instance_id);
    if (holder == nullptr) {
      return fail(ErrorCode::unknown_member_id, "group {} has no instance {}", quote(id()),
                  quote(*instance_id));
    }
    if (*holder != member_id) {
      return fail(ErrorCode::fenced_instance_id, "member {} has taken over instance {}",
                  quote(*holder), quote(*instance_id));
    }
  }
  const ConsumerMember* member = roster_.member(member_id);
  if (member == nullptr) {
    return fail(ErrorCode::unknown_member_id, "group {} has no member {}", quote(id()),
                quote(member_id));
  }
  return member;
}

const ConsumerMember* ConsumerGroup::known_as(const std::string& member_id,
                                              const std::optional<std::string>& instance_id) const {
  const std::string* holder = roster_.holder_of(instance_id);
  return roster_.member(holder != nullptr ? *holder : member_id);
}

Result<void> ConsumerGroup::check_room(const std::string& member_id,
                                       const std::optional<std::string>& instance_id) const {
  const std::int32_t most = host().settings.consumer_max_size;
  if (std::ssize(roster_.members()) < most || known_as(member_id, instance_id) != nullptr) {
    return {};
  }
  return fail(ErrorCode::group_max_size_reached,
              "group {} has the {} members that group.consumer.max.size allows", quote(id()), most);
}

// A static member under its own id is let in again: it has been fenced, or has missed the answer.
Result<void> ConsumerGroup::check_entry(const std::string& member_id,
                                        const ConsumerHeartbeat& heartbeat) const {
  const std::string* holder = roster_.holder_of(heartbeat.instance_id);
  if (holder == nullptr || *holder == member_id) return {};
  const ConsumerMember& old = *roster_.member(*holder);
  const bool is_released = old.is_classic() || old.holdings.epoch == ConsumerHeartbeat::away;
  if (is_released && roster_.member(member_id) == nullptr) return {};
  return fail(ErrorCode::unreleased_instance_id, "member {} still holds instance {}",
              quote(*holder), quote(*heartbeat.instance_id));
}

Result<void> ConsumerGroup::check_epoch(const ConsumerHeartbeat& heartbeat) const {
  const Holdings& holdings = TRY(identify(heartbeat.member_id, heartbeat.instance_id))->holdings;
  if (heartbeat.epoch == holdings.epoch) return {};

  const auto is_assigned = [&](const PartitionId& owned) {
    return holdings.assigned.contains(owned);
  };
  if (heartbeat.epoch < holdings.epoch && heartbeat.epoch == holdings.previous_epoch &&
      heartbeat.owned && std::ranges::all_of(*heartbeat.owned, is_assigned)) {
    host().probes.reached("a consumer has missed the answer with its new epoch");
    return {};
  }
  return fail(ErrorCode::fenced_member_epoch,
              "the member is in epoch {}, not {}: it must give up its partitions and join again",
              holdings.epoch, heartbeat.epoch);
}

// Stores what the member says of itself, in the place of whoever held its instance id.
Result<void> ConsumerGroup::admit(const std::string& member_id, MemberProfile profile,
                                  GroupStep& step) {
  const ConsumerMember* known = known_as(member_id, profile.instance_id);
  if (known == roster_.member(member_id) && known != nullptr && known->profile == profile) {
    return {};
  }

  if (profile.size() > most_bytes_per_member) {
    return fail(ErrorCode::invalid_request,
                "the subscription has {} bytes, and may have at most {}", profile.size(),
                most_bytes_per_member);
  }
  const std::string pattern = profile.pattern;
  const bool is_new_pattern = !pattern.empty() && !roster_.has_pattern(pattern);
  if (is_new_pattern) searches_.insert_or_assign(pattern, TRY(PatternSearch::begin(pattern)));

  const std::string_view assignor_before = assignor();
  const TopicNames subscription_before =
      known != nullptr ? roster_.subscription_of(known->profile) : TopicNames{};
  if (const std::string* holder = roster_.holder_of(profile.instance_id)) {
    if (*holder != member_id) {
      host().probes.reached("a static member of a consumer group is replaced");
      timers_.cancel_all(*holder);
    }
    roster_.rename(std::string{*holder}, member_id, step);
  }
  needs_epoch_ |= roster_.subscription_of(profile) != subscription_before;
  roster_.set_profile(member_id, std::move(profile), step);
  needs_epoch_ |= assignor() != assignor_before;
  std::erase_if(searches_, [&](const auto& entry) { return !roster_.has_pattern(entry.first); });
  if (is_new_pattern) search(pattern, step);
  return {};
}

void ConsumerGroup::advance(const std::string& member_id, const std::optional<PartitionSet>& owned,
                            GroupStep& step) {
  const ConsumerMember& member = *roster_.member(member_id);
  const std::int32_t assignment_epoch = roster_.contents().assignment_epoch;
  if (member.holdings.has_reached(assignment_epoch)) return;

  Holdings next =
      reconcile(member.holdings, owned, member.target, assignment_epoch, roster_.owners());
  if (next.revoked != member.holdings.revoked) timers_.cancel(member_id, Duty::rebalance);
  roster_.set_holdings(member_id, std::move(next), step);
  if (!member.holdings.revoked.empty()) expect(member_id, Duty::rebalance, step.now);
}

void ConsumerGroup::expel(const std::string& member_id, GroupStep& step) {
  timers_.cancel_all(member_id);
  roster_.remove(member_id, step);
  needs_epoch_ = true;
}

void ConsumerGroup::after_departures(GroupStep& step) {
  if (can_go_back()) return go_back(false, step);
  begin_epoch_if_needed(step);
  if (is_empty()) assign_targets(step);
}

void ConsumerGroup::renew_session(const std::string& member_id, Instant now) {
  const std::optional<ClassicTerms>& classic = roster_.member(member_id)->profile.classic;
  const auto timeout = classic ? std::chrono::milliseconds{classic->session_timeout_ms}
                               : host().settings.consumer_session_timeout;
  timers_.set(member_id, Duty::heartbeat, now + timeout);
}

void ConsumerGroup::expect(const std::string& member_id, Duty duty, Instant now) {
  if (!host().safeguards.guard_against(Safeguard::stuck_rebalance)) return;
  const std::chrono::milliseconds timeout{roster_.member(member_id)->profile.rebalance_timeout_ms};
  timers_.set_unless_running(member_id, duty, now + timeout);
}

void ConsumerGroup::on_loaded(GroupStep& step) {
  roster_.finish_replay();
  for (const auto& [member_id, member] : roster_.members()) {
    renew_session(member_id, step.now);
    if (!member.holdings.revoked.empty()) expect(member_id, Duty::rebalance, step.now);
  }
  on_topics_changed(step);
}

std::optional<Instant> ConsumerGroup::next_deadline() const {
  const std::optional<Instant> due = timers_.next_due();
  if (searches_.empty()) return due;
  return std::min(due.value_or(next_search_), next_search_);
}

void ConsumerGroup::on_time(GroupStep& step) {
  bool has_expelled = false;
  while (const std::optional<MemberTimers::Timer> timer = timers_.first_overdue(step.now)) {
    const auto& [member_id, duty] = *timer;
    host().log.info("group {} removes member {}: {}", quote(id()), quote(member_id), missed(duty));
    expel(member_id, step);
    has_expelled = true;
  }
  if (has_expelled) return after_departures(step);

  if (!searches_.empty() && next_search_ <= step.now) {
    search(std::string{searches_.begin()->first}, step);
    begin_epoch_if_needed(step);
  }
}

}  // namespace reprise
