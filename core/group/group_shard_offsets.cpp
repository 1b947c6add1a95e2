// What a shard does with its groups' offsets.
#include "core/group/group_shard.hpp"

namespace reprise {
namespace {

// Every record repeats the group's id, so a small request can ask for a huge batch.
constexpr std::size_t largest_offset_batch = std::size_t{8} << 20;

std::size_t bytes_in(const Record& record) {
  return record.key->size() + (record.value ? record.value->size() : 0);
}

OffsetValue to_offset_value(const PartitionId& partition, const Bookmark& bookmark, Timestamp now,
                            std::optional<std::chrono::milliseconds> retention) {
  constexpr std::chrono::milliseconds longest = std::chrono::years{1000};
  OffsetValue value{.offset = bookmark.offset,
                    .leader_epoch = bookmark.leader_epoch,
                    .metadata = bookmark.metadata,
                    .committed = now,
                    .topic_id = partition.topic};
  if (retention) value.expires = {now.value + std::clamp(*retention, {}, longest).count()};
  return value;
}

}  // namespace

std::optional<TopicPartition> GroupShard::name_of(const PartitionId& partition) const {
  const TopicImage* topic = host_.image.topic(partition.topic);
  if (topic == nullptr) return std::nullopt;
  return TopicPartition{topic->name, partition.index};
}

// A coordinator's image is never older than those of its predecessors, so an unknown topic is gone.
bool GroupShard::is_of_deleted_topic(const TopicPartition& partition,
                                     const OffsetValue& offset) const {
  const TopicImage* topic = host_.image.topic(partition.topic);
  return topic == nullptr || offset.topic_id.value_or(topic->id) != topic->id;
}

void GroupShard::tell_progress(std::vector<GroupProgress>& groups) {
  sweep([&](const std::string& id, Entry& entry) {
    GroupProgress progress{id, entry.group->member_count()};
    for (const TopicPartition& partition : entry.offsets.partitions()) {
      const GroupOffsets::Stored* stored = entry.offsets.settled(partition);
      if (stored == nullptr || is_of_deleted_topic(partition, *stored)) continue;
      progress.offsets.emplace_back(partition, stored->offset);
    }
    groups.push_back(std::move(progress));
  });
}

void GroupShard::put_offset(Entry& entry, const TopicPartition& partition,
                            GroupOffsets::Stored offset, ProducerId producer) {
  entry.offsets.put(partition, std::move(offset), producer);
  if (producer.known()) groups_in_transaction_[producer].insert(entry.group->id());
}

Result<void> GroupShard::replay_offset(const BatchHeader& header, const GroupRecord& record,
                                       Offset position) {
  const OffsetKey key = TRY(record.key<OffsetKey>());
  if (record.is_tombstone()) {
    find_or_add(key.group_id).offsets.erase(key.partition);
    drop_if_nothing_stands(key.group_id);
    return {};
  }
  OffsetValue value = TRY(record.value<OffsetValue>());
  const ProducerId producer = header.is_transactional() ? header.producer_id : ProducerId{};
  put_offset(find_or_add(key.group_id), key.partition, {std::move(value), position}, producer);
  return {};
}

void GroupShard::on_marker(const Marker& marker, Offset offset) {
  const auto groups = groups_in_transaction_.extract(marker.producer);
  if (groups.empty()) return;
  for (const std::string& id : groups.mapped()) {
    Entry* entry = find(id);
    if (entry == nullptr) continue;
    entry->offsets.end_transaction(marker.producer, marker.commits);
    entry->written_below = offset + 1;
    reweigh(*entry);
  }
}

Result<void> GroupShard::check_commit(Entry* entry, const OffsetCommit& commit) const {
  if (!host_.safeguards.guard_against(Safeguard::zombie_commit)) return {};
  if (entry == nullptr) {
    if (commit.committer.claim.generation < 0) return {};
    return Error{ErrorCode::group_id_not_found};
  }
  std::vector<PartitionId> partitions;
  partitions.reserve(commit.offsets.size());
  for (const auto& [partition, bookmark] : commit.offsets) partitions.push_back(partition);
  Result<void> verdict = entry->group->check_commit(commit.committer, partitions, env_.clock.now());
  if (!verdict) env_.probes.reached("a group refuses a commit");
  return verdict;
}

// A commit that only moves offsets is taken however full the coordinator is.
bool GroupShard::would_grow(const std::string& id, const TopicPartition& partition,
                            const OffsetValue& offset) const {
  const Entry* entry = find(id);
  const OffsetValue* old = entry != nullptr ? entry->offsets.settled(partition) : nullptr;
  return old == nullptr || old->metadata.size() < offset.metadata.size();
}

Result<void> GroupShard::commit(const std::string& id, const OffsetCommit& commit,
                                const std::optional<Transaction>& transaction) {
  TRY(check_commit(find(id), commit));

  const Timestamp now = env_.clock.wall();
  std::vector<std::pair<TopicPartition, OffsetValue>> values;
  std::vector<Record> records;
  std::size_t bytes = 0;
  for (const auto& [partition, bookmark] : commit.offsets) {
    const std::optional<TopicPartition> name = name_of(partition);
    if (!name) continue;  // Its offsets have gone with the topic, and so does this one.
    OffsetValue value = to_offset_value(partition, bookmark, now, commit.retention);
    if (transaction || would_grow(id, *name, value)) TRY(check_room(id));
    records.push_back(group_record(OffsetKey{id, *name}, value, value.version()));
    values.emplace_back(*name, std::move(value));
    bytes += bytes_in(records.back());
    if (bytes > largest_offset_batch) return Error{ErrorCode::invalid_commit_offset_size};
  }
  if (records.empty()) return {};

  const Offset position = ledger_->end();
  if (transaction) {
    const auto& [producer, epoch, voucher] = *transaction;
    TRY(ledger_->append(std::move(records), producer, epoch, voucher));
  } else {
    ledger_->append(std::move(records));
  }
  Entry& entry = find_or_add(id);
  entry.written_below = position + std::ssize(values);
  const ProducerId producer = transaction ? transaction->producer : ProducerId{};
  for (auto& [name, value] : values) {
    put_offset(entry, name, {std::move(value), position}, producer);
  }
  reweigh(entry);
  return {};
}

Result<FetchedOffsets> GroupShard::fetch(const std::string& id, const OffsetQuery& query) const {
  FetchedOffsets fetched;
  const Entry* entry = find(id);
  if (entry == nullptr) return fetched;
  TRY(entry->group->check_fetch(query.member_id, query.member_epoch));

  const bool withholds =
      query.requires_stable && host_.safeguards.guard_against(Safeguard::pending_offsets_ignored);
  const auto look_up = [&](const TopicPartition& name) {
    const TopicImage* topic = host_.image.topic(name.topic);
    if (topic == nullptr) return;
    const PartitionId partition{topic->id, name.partition};
    const OffsetValue* value = entry->offsets.settled(name);
    if (withholds && entry->offsets.is_pending(name)) {
      env_.probes.reached("a stable offset is withheld");
      fetched.try_emplace(partition, Error{ErrorCode::unstable_offset_commit});
    } else if (value != nullptr && !is_of_deleted_topic(name, *value)) {
      fetched.try_emplace(partition, Bookmark{value->offset, value->leader_epoch, value->metadata});
    }
  };
  if (!query.partitions) {
    for (const TopicPartition& name : entry->offsets.partitions()) look_up(name);
    return fetched;
  }
  for (const PartitionId& partition : *query.partitions) {
    if (const std::optional<TopicPartition> name = name_of(partition)) look_up(*name);
  }
  return fetched;
}

Result<std::vector<ErrorCode>> GroupShard::delete_offsets(const std::string& id,
                                                          std::span<const PartitionId> partitions) {
  Entry* entry = find(id);
  if (entry == nullptr) return Error{ErrorCode::group_id_not_found};
  const Group& group = *entry->group;
  if (!group.is_empty() && group.protocol_type() != consumer_protocol_type) {
    return Error{ErrorCode::non_empty_group};
  }
  std::vector<ErrorCode> outcomes;
  std::vector<TopicPartition> unwanted;
  for (const PartitionId& partition : partitions) {
    const std::optional<TopicPartition> name = name_of(partition);
    if (!name) {
      outcomes.push_back(ErrorCode::unknown_topic_or_partition);
    } else if (group.subscribes_to(name->topic)) {
      outcomes.push_back(ErrorCode::group_subscribed_to_topic);
    } else {
      outcomes.push_back(ErrorCode::none);
      unwanted.push_back(*name);
    }
  }
  erase_offsets(*entry, unwanted);
  return outcomes;
}

void GroupShard::erase_offsets(Entry& entry, std::span<const TopicPartition> partitions) {
  std::vector<Record> tombstones;
  std::size_t bytes = 0;
  for (const TopicPartition& partition : partitions) {
    if (!entry.offsets.erase(partition)) continue;
    tombstones.push_back(group_tombstone(OffsetKey{entry.group->id(), partition}));
    bytes += bytes_in(tombstones.back());
    if (bytes < largest_offset_batch) continue;
    append(entry, std::exchange(tombstones, {}));
    bytes = 0;
  }
  append(entry, std::move(tombstones));
  reweigh(entry);
}

// A tombstone goes by the topic's name, so it has to wait while a new topic of that name has an
// offset in the partition. Until then, fetch() hides the old one.
void GroupShard::erase_offsets_of_deleted_topics(Entry& entry) {
  std::vector<TopicPartition> partitions = entry.offsets.partitions();
  std::erase_if(partitions, [&](const TopicPartition& partition) {
    const auto is_stale = [&](const OffsetValue& offset) {
      return is_of_deleted_topic(partition, offset);
    };
    return !entry.offsets.all_of(partition, is_stale);
  });
  erase_offsets(entry, partitions);
}

bool GroupShard::has_expired(const Entry& entry, const TopicPartition& partition) const {
  if (entry.offsets.is_pending(partition)) return false;
  const OffsetValue& offset = *entry.offsets.settled(partition);
  const std::optional<Timestamp> since =
      entry.group->unused_since(partition.topic, offset.committed);
  if (!since) return false;
  const Timestamp now = env_.clock.wall();
  if (offset.expires.known()) return now >= offset.expires;
  return now.value - since->value >= host_.settings.offsets_retention.count();
}

void GroupShard::erase_expired_offsets(Entry& entry) {
  std::vector<TopicPartition> partitions = entry.offsets.partitions();
  std::erase_if(partitions, [&](const TopicPartition& one) { return !has_expired(entry, one); });
  erase_offsets(entry, partitions);
}

}  // namespace reprise
