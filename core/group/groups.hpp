#pragma once

#include <functional>

#include "core/group/group.hpp"
#include "core/group/offset_messages.hpp"
#include "core/ledger/allotment.hpp"
#include "core/txn/transactions.hpp"

namespace reprise {

class GroupShard;

struct ListedGroup {
  std::string id;
  GroupKind kind = GroupKind::classic;
  std::string protocol_type;
  std::string_view state;
};

struct DescribedClassicGroup {
  std::string_view state;
  // Protocol and metadata mean something only then.
  bool is_stable = false;
  ClassicRoster roster;
};

// The groups that one broker coordinates, and their offsets. Every request may wait, and may fail
// with an error that sends its client to find the coordinator again.
class Groups {
 public:
  // A change is refused at once while nothing could be committed.
  enum class Intent { look, change };
  // Whether it may make a group or enlarge one, which needs room in group.coordinator.max.bytes.
  enum class Growth { none, possible };

  Groups(const CoordinatorHost& host, GroupSettings settings, Transactions& transactions);

  void on_metadata(bool topics_changed) { shards_.on_metadata(topics_changed); }

  const GroupHost& host() const { return group_host_; }

  // Calls `event(Group*, GroupStep&)`, which returns a Result and must not wait. The group is null
  // if there is none; a successor in the step creates it. Whatever the event returns, the step is
  // carried out, and this returns once all that the group has written is committed.
  template <class Event>
  auto visit(const std::string& id, Intent intent, Event event, Growth growth = Growth::none)
      -> std::invoke_result_t<Event, Group*, GroupStep&> {
    std::optional<std::invoke_result_t<Event, Group*, GroupStep&>> answer;
    TRY(run(id, intent, growth,
            [&](Group* group, GroupStep& step) { answer.emplace(event(group, step)); }));
    return std::move(*answer);
  }

  // Members of the classic protocol.
  Result<Joined> join(const std::string& id, Join join);
  Result<Synced> sync(const std::string& id, const Sync& sync);
  Result<void> heartbeat(const std::string& id, const MemberClaim& claim);
  Result<std::vector<ErrorCode>> leave(const std::string& id, std::span<const MemberClaim> leavers);

  // Offsets. A member of a group that is not there commits with group_id_not_found.
  Result<void> commit(const std::string& id, const OffsetCommit& commit);
  Result<void> commit(const std::string& id, const OffsetCommit& commit,
                      const TxnProducer& producer, TxnProtocol protocol);
  Result<FetchedOffsets> fetch(const std::string& id, const OffsetQuery& query);
  Result<std::vector<ErrorCode>> delete_offsets(const std::string& id,
                                                std::span<const PartitionId> partitions);

  // Operators.
  Result<std::vector<ListedGroup>> list();
  // It leaves out the groups that are being loaded.
  std::vector<GroupProgress> progress();
  Result<DescribedClassicGroup> describe_classic(const std::string& id);
  Result<void> remove(const std::string& id);

 private:
  Result<std::shared_ptr<GroupShard>> shard_for(const std::string& id, Intent intent,
                                                Growth growth = Growth::none);
  Result<void> run(const std::string& id, Intent intent, Growth growth,
                   const std::function<void(Group*, GroupStep&)>& event);

  const Env& env_;
  const GroupSettings settings_;
  const GroupHost group_host_;
  Transactions& transactions_;
  Allotment allotment_;
  Shards shards_;
};

}  // namespace reprise
