#include "core/group/group_shard.hpp"

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "core/group/classic_group.hpp"

namespace reprise {
namespace {

// How many groups or offsets are visited before the other tasks get a turn.
constexpr std::size_t visits_per_turn = 2000;

}  // namespace

GroupShard::Entry* GroupShard::find(const std::string& id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

const GroupShard::Entry* GroupShard::find(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

GroupShard::Entry& GroupShard::find_or_add(const std::string& id) {
  Entry& entry = entries_[id];
  if (!entry.group) {
    entry.group = std::make_unique<ClassicGroup>(host_, id);
    entry.written_below = erased_below_;
  }
  return entry;
}

void GroupShard::erase(const std::string& id) {
  Entry& entry = entries_.at(id);
  set_alarm(id, entry, std::nullopt);
  erased_below_ = std::max(erased_below_, entry.written_below);
  entries_.erase(id);
}

void GroupShard::reweigh(Entry& entry) {
  constexpr std::size_t of_an_entry = 1024;
  const std::size_t of_its_id = 3 * entry.group->id().size();
  allotment_.resize(entry.share,
                    of_an_entry + of_its_id + entry.group->weight() + entry.offsets.weight());
}

Result<void> GroupShard::check_room(const std::string& id) const {
  using enum Allotment::Asker;
  return allotment_.check_room(find(id) != nullptr ? resident : newcomer);
}

// The replay.

Result<void> GroupShard::replay(const BatchHeader& header, const Record& record) {
  const GroupRecord parsed = TRY(GroupRecord::parse(record));
  if (parsed.type() == OffsetKey::type) return replay_offset(header, parsed, record.offset);
  if (parsed.type() == ClassicGroupKey::type) return replay_group(parsed, GroupKind::classic);
  if (is_consumer_group_record(parsed.type())) return replay_group(parsed, GroupKind::consumer);
  return fail(ErrorCode::unsupported_version,
              "group records of type {} are unknown to this release", parsed.type());
}

// Compaction may have taken the tombstones with which a group changed its kind, or left only those.
Result<void> GroupShard::replay_group(const GroupRecord& record, GroupKind kind) {
  const std::string& id = record.group_id();
  std::unique_ptr<Group>& group = find_or_add(id).group;
  if (group->kind() != kind && !record.is_tombstone()) {
    group = kind == GroupKind::classic ? std::make_unique<ClassicGroup>(host_, id)
                                       : make_consumer_group(host_, id);
  }
  if (group->kind() == kind) TRY(group->replay(record));
  if (!group->is_stored()) group = std::make_unique<ClassicGroup>(host_, id);
  drop_if_nothing_stands(id);
  return {};
}

void GroupShard::drop_if_nothing_stands(const std::string& id) {
  const Entry& entry = entries_.at(id);
  if (!entry.group->is_stored() && entry.offsets.empty()) erase(id);
}

void GroupShard::on_loaded() {
  for (const auto& [id, entry] : entries_) {
    apply(id, [](Group* group, GroupStep& step) { group->on_loaded(step); });
  }
}

void GroupShard::on_closed() {
  for (const auto& [id, entry] : entries_) entry.group->abandon(ErrorCode::not_coordinator);
}

// Steps.

GroupStep GroupShard::begin_step() const {
  return {.now = env_.clock.now(), .wall = env_.clock.wall()};
}

void GroupShard::apply(const std::string& id, const Event& event) {
  Entry* entry = find(id);
  GroupStep step = begin_step();
  event(entry != nullptr ? entry->group.get() : nullptr, step);
  if (step.successor) {
    entry = &find_or_add(id);
    entry->group->abandon(ErrorCode::rebalance_in_progress);
    entry->group = std::move(step.successor);
  }
  if (entry == nullptr) return;
  append(*entry, std::move(step.records));
  set_alarm(id, *entry, entry->group->next_deadline());
  reweigh(*entry);
}

void GroupShard::append(Entry& entry, std::vector<Record> records) {
  if (records.empty()) return;
  ledger_->append(std::move(records));
  if (ledger_->is_held()) entry.written_below = ledger_->end();
}

Result<void> GroupShard::await_commit(const std::string& id) const {
  const Entry* entry = find(id);
  return ledger_->await_commit(entry != nullptr ? entry->written_below : erased_below_);
}

// The group's own record goes last, so a crash on the way leaves a group that can be deleted again.
Result<void> GroupShard::remove(const std::string& id) {
  Entry* entry = find(id);
  if (entry == nullptr) return Error{ErrorCode::group_id_not_found};
  if (!entry->group->is_empty()) return Error{ErrorCode::non_empty_group};
  erase_offsets(*entry, entry->offsets.partitions());
  GroupStep step = begin_step();
  entry->group->write_tombstones(step);
  append(*entry, std::move(step.records));
  erase(id);
  return {};
}

// The shard's own task.

void GroupShard::set_alarm(const std::string& id, Entry& entry, std::optional<Instant> alarm) {
  if (alarm == entry.alarm) return;
  if (entry.alarm) alarms_.erase({*entry.alarm, id});
  entry.alarm = alarm;
  if (!alarm) return;
  const auto place = alarms_.emplace(*alarm, id).first;
  if (place == alarms_.begin()) has_work_.notify();
}

void GroupShard::on_topics_changed() {
  have_topics_changed_ = true;
  has_work_.notify();
}

void GroupShard::run() {
  Instant next_expiry = env_.clock.after(host_.settings.retention_check_interval);
  const auto next_duty = [&] {
    return alarms_.empty() ? next_expiry : std::min(next_expiry, alarms_.begin()->first);
  };
  while (true) {
    if (std::exchange(have_topics_changed_, false)) follow_topics();
    ring_due_alarms();
    if (env_.clock.now() >= next_expiry) {
      expire();
      next_expiry = env_.clock.after(host_.settings.retention_check_interval);
    }
    const Instant due = next_duty();
    const auto is_called_sooner = [&] { return have_topics_changed_ || next_duty() < due; };
    yield(env_);
    wait_until(env_, has_work_, due, is_called_sooner);
  }
}

void GroupShard::ring_due_alarms() {
  for (std::size_t rung = 0; rung < visits_per_turn && !alarms_.empty(); ++rung) {
    const auto [due, id] = *alarms_.begin();
    if (due > env_.clock.now()) return;
    apply(id, [](Group* group, GroupStep& step) { group->on_time(step); });
  }
}

void GroupShard::sweep(const std::function<void(const std::string& id, Entry&)>& tend) {
  std::size_t visits = 0;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const std::string id = next->first;
    visits += 1 + next->second.offsets.size();
    tend(id, next->second);
    if (visits >= visits_per_turn) {
      visits = 0;
      yield(env_);
    }
    next = entries_.upper_bound(id);
  }
}

void GroupShard::for_each_group(const std::function<void(const Group&)>& look) {
  sweep([&](const std::string&, Entry& entry) { look(*entry.group); });
}

void GroupShard::follow_topics() {
  sweep([this](const std::string& id, Entry& entry) {
    erase_offsets_of_deleted_topics(entry);
    apply(id, [](Group* group, GroupStep& step) { group->on_topics_changed(step); });
  });
}

void GroupShard::expire() {
  sweep([this](const std::string& id, Entry& entry) {
    erase_expired_offsets(entry);
    // A group that has promised an id is about to have a member.
    const bool is_in_use = !entry.group->is_empty() || entry.group->next_deadline();
    if (is_in_use || !entry.offsets.empty()) return;
    env_.probes.reached("a group expires");
    env_.log.info("group {} is removed: it has neither members nor offsets", quote(id));
    remove(id).value();
  });
}

}  // namespace reprise
