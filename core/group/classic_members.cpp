#include "core/group/classic_members.hpp"

#include <algorithm>

namespace reprise {

Future<Synced> ClassicMembers::Member::hold_sync() {
  answer_sync(Error{ErrorCode::rebalance_in_progress, "the member has asked again"});
  return syncing_.emplace().future();
}

void ClassicMembers::Member::answer_sync(Result<Synced> answer) {
  if (syncing_) syncing_->complete(std::move(answer));
  syncing_.reset();
}

std::size_t ClassicMembers::weight_of(const ClassicMember& member) {
  constexpr std::size_t of_a_member = 512;
  constexpr std::size_t of_a_protocol = 64;
  std::size_t weight = of_a_member + member.client_id.size();
  if (member.instance_id) weight += member.instance_id->size();
  for (const auto& [name, metadata] : member.protocols) {
    weight += of_a_protocol + name.size() + metadata.size();
  }
  return weight;
}

ClassicMembers::Member* ClassicMembers::find(const std::string& id) {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

const ClassicMembers::Member* ClassicMembers::find(const std::string& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

const ClassicMembers::Member* ClassicMembers::find_instance(const std::string& instance_id) const {
  const auto found = ids_by_instance_.find(instance_id);
  return found == ids_by_instance_.end() ? nullptr : find(found->second);
}

Result<void> ClassicMembers::check(const std::string& id,
                                   const std::optional<std::string>& instance_id) const {
  const Member* member = instance_id ? find_instance(*instance_id) : find(id);
  if (member == nullptr) return Error{ErrorCode::unknown_member_id, "the group has no such member"};
  if (member->id != id) {
    return Error{ErrorCode::fenced_instance_id, "another member has taken over the instance id"};
  }
  return {};
}

void ClassicMembers::count_in(const ClassicMember& member) {
  for (const GroupProtocol& protocol : member.protocols) ++supporters_[protocol.name];
  weight_ += weight_of(member);
}

void ClassicMembers::count_out(const ClassicMember& member) {
  for (const GroupProtocol& protocol : member.protocols) {
    if (--supporters_.at(protocol.name) == 0) supporters_.erase(protocol.name);
  }
  weight_ -= weight_of(member);
}

ClassicMembers::Member& ClassicMembers::add(ClassicMember member) {
  invariant(!members_.contains(member.id), "a member is added once");
  if (member.instance_id) ids_by_instance_[*member.instance_id] = member.id;
  count_in(member);
  std::string id = member.id;
  return members_.emplace(std::move(id), std::move(member)).first->second;
}

void ClassicMembers::update(Member& member, ClassicMember asked) {
  count_out(member);
  member.protocols = std::move(asked.protocols);
  member.session_timeout = asked.session_timeout;
  member.rebalance_timeout = asked.rebalance_timeout;
  count_in(member);
}

void ClassicMembers::remove(const std::string& id, ErrorCode error) {
  const auto found = members_.find(id);
  if (found == members_.end()) return;
  Member& member = found->second;
  turn_away(member, error);
  count_out(member);
  if (member.instance_id) ids_by_instance_.erase(*member.instance_id);
  members_.erase(found);
}

Future<Joined> ClassicMembers::hold_join(Member& member) {
  answer_join(member, {.error = ErrorCode::rebalance_in_progress, .member_id = member.id});
  ++joining_;
  return member.joining_.emplace().future();
}

void ClassicMembers::answer_join(Member& member, Joined answer) {
  if (!member.joining_) return;
  member.joining_->complete(std::move(answer));
  member.joining_.reset();
  --joining_;
}

void ClassicMembers::turn_away(Member& member, ErrorCode error) {
  const bool is_forgotten = error == ErrorCode::unknown_member_id;
  answer_join(member, {.error = error, .member_id = is_forgotten ? "" : member.id});
  member.answer_sync(Error{error});
}

bool ClassicMembers::all_support(const std::string& protocol) const {
  const auto found = supporters_.find(protocol);
  return (found == supporters_.end() ? 0 : found->second) == members_.size();
}

std::optional<std::string> ClassicMembers::vote() const {
  const auto is_common = [this](const GroupProtocol& offer) { return all_support(offer.name); };
  std::map<std::string, std::size_t> votes;
  for (const auto& [id, member] : members_) {
    const auto choice = std::ranges::find_if(member.protocols, is_common);
    if (choice != member.protocols.end()) ++votes[choice->name];
  }
  if (votes.empty()) return std::nullopt;
  return std::ranges::max_element(votes, {}, [](const auto& tally) { return tally.second; })->first;
}

std::chrono::milliseconds ClassicMembers::longest_rebalance_timeout() const {
  std::chrono::milliseconds longest{0};
  for (const auto& [id, member] : members_) longest = std::max(longest, member.rebalance_timeout);
  return longest;
}

}  // namespace reprise
