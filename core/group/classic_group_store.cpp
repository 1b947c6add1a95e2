// A classic group and its record.
#include "core/base/text.hpp"
#include "core/group/classic_group.hpp"

namespace reprise {
namespace {

ClassicGroupValue::Member to_stored_member(const ClassicMember& member, std::string_view protocol) {
  return {.id = member.id,
          .instance_id = member.instance_id,
          .client_id = member.client_id,
          .client_host = member.client_host,
          .rebalance_timeout_ms = static_cast<std::int32_t>(member.rebalance_timeout.count()),
          .session_timeout_ms = static_cast<std::int32_t>(member.session_timeout.count()),
          .metadata = *member.metadata(protocol),
          .assignment = member.assignment};
}

ClassicMember from_stored_member(const ClassicGroupValue::Member& stored,
                                 const std::string& protocol) {
  const std::chrono::milliseconds session{stored.session_timeout_ms};
  const std::chrono::milliseconds rebalance{stored.rebalance_timeout_ms};
  return {.id = stored.id,
          .instance_id = stored.instance_id,
          .client_id = stored.client_id,
          .client_host = stored.client_host,
          .session_timeout = session,
          .rebalance_timeout = rebalance.count() < 0 ? session : rebalance,
          .protocols = {{protocol, stored.metadata}},
          .assignment = stored.assignment};
}

}  // namespace

void ClassicGroup::store(GroupStep& step) {
  ClassicGroupValue value{.protocol_type = protocol_type_,
                          .generation = generation_,
                          .protocol = protocol_,
                          .changed = changed_};
  if (!members_.empty()) value.leader = leader_;
  value.members.reserve(members_.size());
  for (const auto& [id, member] : members_) {
    value.members.push_back(to_stored_member(member, *protocol_));
  }
  step.records.push_back(group_record(ClassicGroupKey{id()}, value));
  keep_as_stored(std::move(value));
}

void ClassicGroup::keep_as_stored(ClassicGroupValue value) {
  stored_weight_ = 0;
  for (const ClassicGroupValue::Member& member : value.members) {
    stored_weight_ += sizeof member + member.id.size() + member.client_id.size() +
                      member.metadata.size() + member.assignment.size();
  }
  stored_ = std::move(value);
}

// A static member is about to learn an id that the stored generation does not have. If that
// generation came back with the next coordinator, the member would be fenced, which ends a client.
void ClassicGroup::store_new_static_ids(GroupStep& step) {
  if (!stored_) return;
  bool has_changed = false;
  for (ClassicGroupValue::Member& stored : stored_->members) {
    const Member* current =
        stored.instance_id ? members_.find_instance(*stored.instance_id) : nullptr;
    if (current == nullptr || current->id == stored.id) continue;
    if (stored_->leader == stored.id) stored_->leader = current->id;
    stored.id = current->id;
    has_changed = true;
  }
  if (has_changed) step.records.push_back(group_record(ClassicGroupKey{id()}, *stored_));
}

void ClassicGroup::write_tombstones(GroupStep& step) const {
  if (stored_) step.records.push_back(group_tombstone(ClassicGroupKey{id()}));
}

Result<void> ClassicGroup::replay(const GroupRecord& record) {
  stored_.reset();
  if (record.is_tombstone()) return {};
  ClassicGroupValue value = TRY(record.value<ClassicGroupValue>());

  ClassicMembers members;
  for (const ClassicGroupValue::Member& stored : value.members) {
    if (!value.protocol || members.find(stored.id) != nullptr) {
      return fail(ErrorCode::corrupt_message, "the record of group {} is unsound", quote(id()));
    }
    members.add(from_stored_member(stored, *value.protocol));
  }
  members_ = std::move(members);
  state_ = members_.empty() ? State::empty : State::stable;
  changed_ = value.changed;
  protocol_type_ = value.protocol_type;
  generation_ = value.generation;
  protocol_ = value.protocol;
  leader_ = value.leader.value_or("");
  keep_as_stored(std::move(value));
  return {};
}

}  // namespace reprise
