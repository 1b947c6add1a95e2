#include "tests/core/group/consumer_rig.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "core/group/classic_group.hpp"

namespace reprise {
namespace {

constexpr const char* rig_group_id = "billing";

// Version 1 of a consumer's metadata. Each partition is listed under a topic of its own.
Bytes subscription_bytes(const std::vector<std::string>& topics, const PartitionSet& owned,
                         const Image& image) {
  Encoder encoder{{}};
  encoder(Version{1});
  encoder(topics);
  encoder(std::optional<Bytes>{});
  encoder(static_cast<std::int32_t>(owned.size()));
  for (const auto& [id, index] : owned) {
    const TopicImage* topic = image.topic(id);
    encoder(topic != nullptr ? topic->name : std::string{"?"});
    encoder(std::vector{index});
  }
  return encoder.take_bytes();
}

}  // namespace

ConsumerRig::ConsumerRig(const SettingValues& values)
    : settings_(read_settings(declared_group_settings(), values).value()),
      host_{settings_, image, random_, probes_, silence_, {}} {}

void ConsumerRig::size_topic(const std::string& name, std::int32_t partitions) {
  if (image.topic(name) == nullptr) image.apply(TopicCreated{random_.uuid(), name});
  const TopicId id = image.topic(name)->id;
  for (std::int32_t index = 0; index < partitions; ++index) {
    image.apply(PartitionChanged{id, index});
  }
  tell_of_topics();
}

void ConsumerRig::delete_topic(const std::string& name) {
  image.apply(TopicDeleted{image.topic(name)->id});
  tell_of_topics();
}

void ConsumerRig::tell_of_topics() {
  if (group) run([&](GroupStep& step) { group->on_topics_changed(step); });
}

PartitionSet ConsumerRig::partitions(std::string_view text) const {
  PartitionSet partitions;
  std::istringstream words{std::string{text}};
  for (std::string word; words >> word;) {
    partitions.insert({image.topic(word.substr(0, 1))->id, std::stoi(word.substr(1))});
  }
  return partitions;
}

std::string ConsumerRig::spell(const PartitionSet& partitions) const {
  std::multiset<std::string> words;
  for (const auto& [id, index] : partitions) {
    const TopicImage* topic = image.topic(id);
    words.insert(fmt::format("{}{}", topic != nullptr ? topic->name : "?", index));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

ConsumerHeartbeat ConsumerRig::first_heartbeat(const std::string& member,
                                               std::vector<std::string> topics) {
  return {.member_id = member,
          .rebalance_timeout_ms = std::chrono::milliseconds{rebalance_timeout}.count(),
          .topics = std::move(topics),
          .owned = PartitionSet{}};
}

Result<ConsumerAnswer> ConsumerRig::send(ConsumerHeartbeat heartbeat) {
  heartbeat.group_id = rig_group_id;
  TRY(check_heartbeat(heartbeat, settings_));
  Result<ConsumerAnswer> answer = Error{};
  run([&](GroupStep& step) { answer = answer_heartbeat(host_, group.get(), heartbeat, step); });
  return answer;
}

std::string ConsumerRig::tell(ConsumerHeartbeat heartbeat) {
  const Result<ConsumerAnswer> answer = send(std::move(heartbeat));
  if (!answer) return std::string{name_of(answer.code())};
  if (!answer->assignment) return fmt::format("epoch {}", answer->epoch);
  if (answer->assignment->empty()) return fmt::format("epoch {}: nothing", answer->epoch);
  return fmt::format("epoch {}: {}", answer->epoch, spell(*answer->assignment));
}

std::string ConsumerRig::beat(const std::string& member, std::int32_t epoch,
                              std::optional<std::string_view> owned) {
  ConsumerHeartbeat heartbeat{.member_id = member, .epoch = epoch};
  if (owned) heartbeat.owned = partitions(*owned);
  return tell(std::move(heartbeat));
}

Join ConsumerRig::classic_join(const std::string& member, const PartitionSet& owned,
                               const std::vector<std::string>& topics) const {
  return {.member = {.id = member,
                     .session_timeout = session_timeout,
                     .rebalance_timeout = rebalance_timeout,
                     .protocols = {{"sticky", subscription_bytes(topics, owned, image)}}},
          .protocol_type = std::string{consumer_protocol_type}};
}

Future<Joined> ConsumerRig::send(Join join) {
  Future<Joined> joined = Error{};
  run([&](GroupStep& step) {
    if (!group || (group->kind() == GroupKind::consumer && group->is_empty())) {
      if (group) group->write_tombstones(step);
      group = std::make_unique<ClassicGroup>(host_, rig_group_id);
    }
    joined = group->join(std::move(join), step);
  });
  return joined;
}

Future<Synced> ConsumerRig::send(const Sync& sync) {
  Future<Synced> synced = Error{};
  run([&](GroupStep& step) { synced = group->sync(sync, step); });
  return synced;
}

Result<PartitionSet> ConsumerRig::sync(const Sync& sync) {
  const Synced synced = TRY(send(sync).take());
  return read_embedded_assignment(synced.assignment, image)->partitions;
}

ErrorCode ConsumerRig::classic_beat(const std::string& member, std::int32_t generation) {
  ErrorCode error{};
  run([&](GroupStep& step) {
    error = group->heartbeat({.member_id = member, .generation = generation}, step).code();
  });
  return error;
}

std::vector<ErrorCode> ConsumerRig::leave(const std::vector<MemberClaim>& leavers) {
  std::vector<ErrorCode> errors;
  run([&](GroupStep& step) { errors = group->leave(leavers, step); });
  return errors;
}

ErrorCode ConsumerRig::commit(const std::string& member, std::int32_t epoch,
                              const PartitionSet& partitions) {
  const CommitClaim claim{.claim = {.member_id = member, .generation = epoch},
                          .knows_epochs = true};
  const std::vector<PartitionId> listed{partitions.begin(), partitions.end()};
  return group->check_commit(claim, listed, now_).code();
}

void ConsumerRig::delete_group() {
  run([&](GroupStep& step) { group->write_tombstones(step); });
  group.reset();
}

void ConsumerRig::pass(Duration time) {
  const Instant end = now_ + time;
  while (group && group->next_deadline().value_or(Instant::max()) <= end) {
    now_ = std::max(now_, *group->next_deadline());
    run([&](GroupStep& step) { group->on_time(step); });
  }
  now_ = end;
}

void ConsumerRig::run(const std::function<void(GroupStep&)>& event) {
  GroupStep step{.now = now_, .wall = {1000}};
  event(step);
  log.insert(log.end(), step.records.begin(), step.records.end());
  if (!step.successor) return;
  if (group) group->abandon(ErrorCode::rebalance_in_progress);
  group = std::move(step.successor);
}

void ConsumerRig::compact(std::size_t count) {
  std::map<ByteView, std::size_t> last;
  for (std::size_t at = 0; at < count; ++at) last[log[at].key->view()] = at;
  std::vector<Record> kept;
  for (std::size_t at = 0; at < log.size(); ++at) {
    if (at >= count || (last[log[at].key->view()] == at && log[at].value)) kept.push_back(log[at]);
  }
  log = std::move(kept);
}

void ConsumerRig::fail_over() {
  group.reset();
  for (const Record& record : log) replay(record);
  if (group) run([&](GroupStep& step) { group->on_loaded(step); });
}

void ConsumerRig::replay(const Record& record) {
  const GroupRecord parsed = GroupRecord::parse(record).value();
  const bool is_consumers = is_consumer_group_record(parsed.type());
  if (!group || (group->kind() == GroupKind::consumer) != is_consumers) {
    if (parsed.is_tombstone()) return;
    group = is_consumers ? make_consumer_group(host_, rig_group_id)
                         : std::make_unique<ClassicGroup>(host_, rig_group_id);
  }
  group->replay(parsed).value();
  if (!group->is_stored()) group.reset();
}

const ConsumerGroup& ConsumerRig::consumers() const {
  invariant(group && group->kind() == GroupKind::consumer, "the group is a consumer group");
  return static_cast<const ConsumerGroup&>(*group);
}

}  // namespace reprise
