#include "core/group/groups.hpp"

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "core/group/classic_group.hpp"
#include "core/group/group_shard.hpp"
#include "core/ledger/internal_topics.hpp"

namespace reprise {
namespace {

// Offsets may be kept under the empty id, as in Kafka, but nobody can be a member there.
Result<void> check_group_is_named(const std::string& id) {
  if (id.empty()) return Error{ErrorCode::invalid_group_id, "the group's id is empty"};
  return {};
}

// A refusal waits too, because it may rest on records that are not committed yet.
template <class Answer>
Result<Answer> once_committed(const GroupShard& shard, const std::string& id,
                              Result<Answer> answer) {
  TRY(shard.await_commit(id));
  return answer;
}

Future<Joined> join_any_group(const GroupHost& host, const std::string& id, Join join, Group* group,
                              GroupStep& step) {
  const bool is_vacant =
      group == nullptr || (group->kind() != GroupKind::classic && group->is_empty());
  if (!is_vacant) return group->join(std::move(join), step);
  if (!join.member.id.empty()) return Error{ErrorCode::unknown_member_id};

  auto fresh = std::make_unique<ClassicGroup>(host, id);
  if (group != nullptr) group->write_tombstones(step);
  Future<Joined> answer = fresh->join(std::move(join), step);
  step.successor = std::move(fresh);
  return answer;
}

}  // namespace

Groups::Groups(const CoordinatorHost& host, GroupSettings settings, Transactions& transactions)
    : env_(host.env),
      settings_(std::move(settings)),
      group_host_{settings_, host.image, env_.random, env_.probes, env_.log, env_.safeguards},
      transactions_(transactions),
      allotment_(env_.log, GroupSettings::max_bytes_name, settings_.max_bytes),
      shards_(host, offsets_topic, [this](std::shared_ptr<Ledger> ledger) {
        return std::make_shared<GroupShard>(env_, group_host_, allotment_, std::move(ledger));
      }) {}

Result<std::shared_ptr<GroupShard>> Groups::shard_for(const std::string& id, Intent intent,
                                                      Growth growth) {
  std::shared_ptr<GroupShard> shard = TRY(shards_.find<GroupShard>(id));
  if (intent == Intent::change) TRY(shard->ledger().check_writable());
  if (growth == Growth::possible) TRY(shard->check_room(id));
  return shard;
}

Result<void> Groups::run(const std::string& id, Intent intent, Growth growth,
                         const std::function<void(Group*, GroupStep&)>& event) {
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, intent, growth));
  shard->apply(id, event);
  return shard->await_commit(id);
}

Result<Joined> Groups::join(const std::string& id, Join join) {
  TRY(check_group_is_named(id));
  const std::chrono::milliseconds session = join.member.session_timeout;
  if (session < settings_.min_session_timeout || session > settings_.max_session_timeout) {
    return Error{ErrorCode::invalid_session_timeout};
  }
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change, Growth::possible));
  std::optional<Future<Joined>> answer;
  shard->apply(id, [&](Group* group, GroupStep& step) {
    answer = join_any_group(group_host_, id, std::move(join), group, step);
  });
  return once_committed(*shard, id, await(env_, std::move(*answer)));
}

Result<Synced> Groups::sync(const std::string& id, const Sync& sync) {
  TRY(check_group_is_named(id));
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change, Growth::possible));
  Future<Synced> answer = Error{ErrorCode::unknown_member_id};
  shard->apply(id, [&](Group* group, GroupStep& step) {
    if (group != nullptr && !group->is_empty()) answer = group->sync(sync, step);
  });
  return once_committed(*shard, id, await(env_, std::move(answer)));
}

Result<void> Groups::heartbeat(const std::string& id, const MemberClaim& claim) {
  TRY(check_group_is_named(id));
  return visit(id, Intent::look, [&](Group* group, GroupStep& step) -> Result<void> {
    if (group == nullptr) return Error{ErrorCode::unknown_member_id};
    return group->heartbeat(claim, step);
  });
}

Result<std::vector<ErrorCode>> Groups::leave(const std::string& id,
                                             std::span<const MemberClaim> leavers) {
  TRY(check_group_is_named(id));
  const auto let_go = [&](Group* group, GroupStep& step) -> Result<std::vector<ErrorCode>> {
    if (group == nullptr) return std::vector(leavers.size(), ErrorCode::unknown_member_id);
    return group->leave(leavers, step);
  };
  return visit(id, Intent::change, let_go);
}

Result<void> Groups::commit(const std::string& id, const OffsetCommit& commit) {
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change));
  return once_committed(*shard, id, shard->commit(id, commit, std::nullopt));
}

Result<void> Groups::commit(const std::string& id, const OffsetCommit& commit,
                            const TxnProducer& producer, TxnProtocol protocol) {
  TRY(check_group_is_named(id));
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change));
  // The member is checked only after this wait, in which it may be replaced.
  const std::optional<Voucher> voucher =
      TRY(transactions_.vouch(shard->ledger().replica(), producer, protocol));
  TRY(shard->ledger().check_writable());
  const GroupShard::Transaction transaction{producer.id, producer.epoch, voucher};
  return once_committed(*shard, id, shard->commit(id, commit, transaction));
}

// Whoever asks for stable offsets will process exactly what follows them. A coordinator that has
// been replaced without knowing it would have that done twice.
Result<FetchedOffsets> Groups::fetch(const std::string& id, const OffsetQuery& query) {
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::look));
  Result<FetchedOffsets> offsets = shard->fetch(id, query);
  TRY(query.requires_stable ? shard->ledger().await_confirmation() : shard->await_commit(id));
  return offsets;
}

Result<std::vector<ErrorCode>> Groups::delete_offsets(const std::string& id,
                                                      std::span<const PartitionId> partitions) {
  TRY(check_group_is_named(id));
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change));
  return once_committed(*shard, id, shard->delete_offsets(id, partitions));
}

Result<std::vector<ListedGroup>> Groups::list() {
  std::vector<ListedGroup> listed;
  const auto note = [&](const Group& group) {
    listed.push_back(
        {group.id(), group.kind(), std::string{group.protocol_type()}, group.state_name()});
  };
  const std::vector<std::shared_ptr<Shard>> shards = TRY(shards_.all());
  for (const std::shared_ptr<Shard>& shard : shards) {
    static_cast<GroupShard&>(*shard).for_each_group(note);
  }
  return listed;
}

std::vector<GroupProgress> Groups::progress() {
  std::vector<GroupProgress> groups;
  for (const std::shared_ptr<Shard>& shard : shards_.serving()) {
    static_cast<GroupShard&>(*shard).tell_progress(groups);
  }
  return groups;
}

Result<DescribedClassicGroup> Groups::describe_classic(const std::string& id) {
  return visit(id, Intent::look, [&](Group* group, GroupStep&) -> Result<DescribedClassicGroup> {
    if (group == nullptr || group->kind() != GroupKind::classic) {
      return fail(ErrorCode::group_id_not_found, "there is no classic group {}", quote(id));
    }
    const auto& classic = static_cast<const ClassicGroup&>(*group);
    return DescribedClassicGroup{classic.state_name(), classic.is_stable(), classic.roster()};
  });
}

Result<void> Groups::remove(const std::string& id) {
  const std::shared_ptr<GroupShard> shard = TRY(shard_for(id, Intent::change));
  return once_committed(*shard, id, shard->remove(id));
}

}  // namespace reprise
