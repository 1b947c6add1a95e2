// The groups of one partition of the offsets topic, for one epoch of its leader.
//
// Each request is one step that never waits: it changes the state and appends the records that say
// so. Its answer is then held until the group's records are committed. So no client hears of
// anything that a successor might not know, and none waits for the writes of other groups.
#pragma once

#include <map>
#include <set>

#include "core/group/group_offsets.hpp"
#include "core/group/offset_messages.hpp"
#include "core/ledger/allotment.hpp"
#include "core/txn/transactions.hpp"

namespace reprise {

class GroupShard final : public Shard {
 public:
  using Event = std::function<void(Group*, GroupStep&)>;

  // The transaction that a commit is part of.
  struct Transaction {
    ProducerId producer;
    ProducerEpoch epoch;
    std::optional<Voucher> voucher;
  };

  GroupShard(const Env& env, const GroupHost& host, Allotment& allotment,
             std::shared_ptr<Ledger> ledger)
      : env_(env), host_(host), allotment_(allotment), ledger_(std::move(ledger)) {}

  Result<void> replay(const BatchHeader& header, const Record& record) override;
  void on_marker(const Marker& marker, Offset offset) override;
  void on_loaded() override;
  void run() override;
  void on_topics_changed() override;
  void on_closed() override;

  Ledger& ledger() const { return *ledger_; }
  // Waits until what the group has written so far is committed.
  Result<void> await_commit(const std::string& id) const;
  // Ask before a step that could make the group, or enlarge it.
  Result<void> check_room(const std::string& id) const;

  // The steps.

  void apply(const std::string& id, const Event& event);
  Result<void> remove(const std::string& id);
  Result<void> commit(const std::string& id, const OffsetCommit& commit,
                      const std::optional<Transaction>& transaction);
  Result<FetchedOffsets> fetch(const std::string& id, const OffsetQuery& query) const;
  Result<std::vector<ErrorCode>> delete_offsets(const std::string& id,
                                                std::span<const PartitionId> partitions);

  // Both wait, and groups may come and go meanwhile.
  void for_each_group(const std::function<void(const Group&)>& look);
  void tell_progress(std::vector<GroupProgress>& groups);

 private:
  struct Entry {
    std::unique_ptr<Group> group;
    GroupOffsets offsets;
    Offset written_below;
    // Its place in `alarms_`.
    std::optional<Instant> alarm;
    Allotment::Share share;
  };

  Entry* find(const std::string& id);
  const Entry* find(const std::string& id) const;
  // A new one has a classic group with no record, which is what only keeps offsets.
  Entry& find_or_add(const std::string& id);
  void erase(const std::string& id);
  void reweigh(Entry& entry);

  GroupStep begin_step() const;
  void append(Entry& entry, std::vector<Record> records);
  void set_alarm(const std::string& id, Entry& entry, std::optional<Instant> alarm);
  void ring_due_alarms();
  void sweep(const std::function<void(const std::string& id, Entry&)>& tend);
  void follow_topics();
  void expire();
  Result<void> replay_group(const GroupRecord& record, GroupKind kind);
  void drop_if_nothing_stands(const std::string& id);

  // In group_shard_offsets.cpp.
  Result<void> replay_offset(const BatchHeader& header, const GroupRecord& record, Offset position);
  void put_offset(Entry& entry, const TopicPartition& partition, GroupOffsets::Stored offset,
                  ProducerId producer);
  Result<void> check_commit(Entry* entry, const OffsetCommit& commit) const;
  bool would_grow(const std::string& id, const TopicPartition& partition,
                  const OffsetValue& offset) const;
  std::optional<TopicPartition> name_of(const PartitionId& partition) const;
  bool is_of_deleted_topic(const TopicPartition& partition, const OffsetValue& offset) const;
  bool has_expired(const Entry& entry, const TopicPartition& partition) const;
  void erase_offsets(Entry& entry, std::span<const TopicPartition> partitions);
  void erase_offsets_of_deleted_topics(Entry& entry);
  void erase_expired_offsets(Entry& entry);

  const Env& env_;
  const GroupHost& host_;
  Allotment& allotment_;
  const std::shared_ptr<Ledger> ledger_;

  std::map<std::string, Entry> entries_;
  // What `written_below` is for a group that is not there.
  Offset erased_below_{0};
  std::map<ProducerId, std::set<std::string>> groups_in_transaction_;

  std::set<std::pair<Instant, std::string>> alarms_;
  bool have_topics_changed_ = true;
  Signal has_work_;
};

}  // namespace reprise
