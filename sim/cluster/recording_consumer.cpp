#include "sim/cluster/recording_consumer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/ledger/internal_topics.hpp"
#include "sim/cluster/payload.hpp"

namespace reprise::sim {

RecordingConsumer::RecordingConsumer(const Env& env, Cluster& cluster, Actor& self,
                                     const ConsumerPlan& plan,
                                     const client::ConsumerSettings& settings)
    : env_(env),
      cluster_(cluster),
      self_(self),
      plan_(plan),
      settings_(settings),
      began_(now()),
      end_(plan.lifetime ? env.clock.now() + *plan.lifetime : Instant::max()),
      member_(++cluster.history().members),
      consumer_(env, settings) {
  plan.group ? join() : consumer_.assign_all(plan.topic);
}

void RecordingConsumer::join() {
  using Offsets = client::GroupOffsets;
  consumer_.observe(
      {.committing = [this](const Offsets& offsets, const auto&) { note_commit(offsets, {}); },
       .committed = [this](const Offsets& offsets, const auto& how) { note_outcome(offsets, how); },
       .resumed = [this](const auto& partition,
                         const auto& found) { note_resumption(partition, found.offset); }});
  const auto assigned = [this](const Partitions& partitions) {
    tell("takes", partitions);
    assigned_under_ = coordinators_epoch();
    start_over(partitions);
  };
  const auto revoked = [this](const Partitions& partitions) {
    if (on_revoked) on_revoked();
    if (plan_.hangs) hang();
    tell("gives up", partitions);
  };
  const auto lost = [this](const Partitions& partitions) { tell("has lost", partitions); };
  consumer_.subscribe({plan_.topic}, {assigned, revoked, lost}).value();
}

LeaderEpoch RecordingConsumer::coordinators_epoch() const {
  const TopicImage* offsets = cluster_.lookout().image().topic(offsets_topic);
  if (offsets == nullptr) return {};
  const std::int32_t index = partition_for_key(*plan_.group, offsets->partitions.size());
  return offsets->partition(index)->leader_epoch;
}

// This is within a poll, so the client sees no reason to leave its group. An unfinished rebalance
// is not stored, and to a coordinator that has never heard of it the member looks healthy. No
// broker could put it out then, so it comes to by itself.
void RecordingConsumer::hang() {
  const auto is_awaited = [this] {
    return !self_.stop_asked() && coordinators_epoch() == assigned_under_;
  };
  if (!is_awaited()) return;
  cluster_.note(self_.name() + " hangs in a rebalance, and its heartbeats go on");
  while (is_awaited()) self_.pause(env_, std::chrono::milliseconds{200});
}

void RecordingConsumer::tell(std::string_view verb, const Partitions& partitions) {
  for (const TopicPartition& partition : partitions) {
    const std::string log = to_string(partition);
    cluster_.history().events.push_back(
        {now(), fmt::format("{} {} {}", self_.name(), verb, log), log, Event::Role::election});
  }
}

void RecordingConsumer::start_over(const Partitions& partitions) {
  for (const TopicPartition& partition : partitions) {
    std::erase_if(readings_,
                  [&](const auto& reading) { return reading.first.second == partition.partition; });
    assigned_at_[partition.partition] = now();
  }
}

void RecordingConsumer::rewind() {
  start_over(consumer_.assignment());
  consumer_.rewind();
}

bool RecordingConsumer::goes_on() const {
  return !self_.stop_asked() && env_.clock.now() < end_ &&
         last_error_.code != ErrorCode::fenced_instance_id;
}

std::vector<RecordingConsumer::Portion> RecordingConsumer::poll() {
  // A member has positions to commit even if only markers come.
  const auto polled = consumer_.poll(std::chrono::milliseconds{plan_.group ? 500 : 5000});
  if (!polled) {
    note_error(polled.error());
    self_.pause(env_, std::chrono::seconds{1});
    return {};
  }
  std::vector<Portion> portions;
  portions.reserve(polled->size());
  for (const client::PolledRecords& records : *polled) portions.push_back(note_poll(records));
  return portions;
}

void RecordingConsumer::work() {
  if (plan_.work == Duration::zero()) return;
  self_.pause(env_, Duration{env_.random.between(0, 2 * plan_.work.count())});
}

RecordingConsumer::Portion RecordingConsumer::note_poll(const client::PolledRecords& polled) {
  const std::int32_t index = polled.partition.partition;
  LogHistory& log = cluster_.history().log({polled.partition.topic, polled.topic_id}, index);
  const auto [place, is_new] = readings_.try_emplace({polled.topic_id, index}, log.readings.size());
  if (is_new) {
    log.readings.push_back({.reader = self_.name(),
                            .began = std::max(began_, assigned_at_[index]),
                            .is_read_committed = settings_.reads_committed,
                            .group = plan_.group.value_or("")});
  }
  Portion portion{&log, entries_of(polled.records)};
  log.readings[place->second].polls.push_back({now(), portion.entries, polled.leader_epoch});
  cluster_.world().record("poll", polled.records.front().offset.value, polled.records.size());
  return portion;
}

// The consumer stays where it is, so the same error comes again and again.
void RecordingConsumer::note_error(const Error& error) {
  if (std::exchange(last_error_, error) == error) return;
  const std::string text = fmt::format("{} cannot read {}", self_.name(), error.message);
  if (error.code == ErrorCode::corrupt_message) {
    cluster_.history().unreadable_batches.push_back({now(), text});
  } else {
    cluster_.note(text);
  }
}

client::GroupOffsets RecordingConsumer::progress() const {
  client::GroupOffsets offsets = consumer_.positions();
  std::erase_if(offsets, [&](const auto& position) {
    const auto stored = stored_.find(position.first.partition);
    return stored != stored_.end() && stored->second == position.second.offset;
  });
  return offsets;
}

void RecordingConsumer::commit_progress() {
  const client::GroupOffsets offsets = progress();
  if (!offsets.empty()) static_cast<void>(consumer_.commit(offsets));
}

GroupProgress* RecordingConsumer::progress_in(const TopicPartition& partition) {
  const TopicImage* topic = cluster_.image().topic(partition.topic);
  if (topic == nullptr) return nullptr;
  LogHistory& log = cluster_.history().log({topic->name, topic->id}, partition.partition);
  return &log.groups[*plan_.group];
}

void RecordingConsumer::note_commit(const client::GroupOffsets& offsets,
                                    TransactionId transaction) {
  commits_under_way_.clear();
  for (const auto& [partition, position] : offsets) {
    GroupProgress* group = progress_in(partition);
    if (group == nullptr) continue;
    commits_under_way_.emplace_back(group, group->commits.size());
    group->commits.push_back({.member = member_,
                              .reader = self_.name(),
                              .offset = position.offset,
                              .asked_at = now(),
                              .transaction = transaction});
  }
}

void RecordingConsumer::note_outcome(const client::GroupOffsets& offsets,
                                     const client::CommitOutcome& outcome) {
  const bool may_count = outcome.maybe_written || outcome.has_strays;
  const Outcome failure = may_count ? Outcome::unknown : Outcome::refused;
  for (const auto& [group, index] : commits_under_way_) {
    Commit& commit = group->commits[index];
    commit.outcome = outcome.error ? failure : Outcome::acknowledged;
    commit.answered_at = now();
    commit.may_be_late = outcome.has_strays;
  }
  cluster_.world().record("commit", offsets.size(), outcome.error.has_value());
  if (!outcome.error) note_stored(offsets);
}

void RecordingConsumer::note_stored(const client::GroupOffsets& offsets) {
  for (const auto& [partition, position] : offsets) stored_[partition.partition] = position.offset;
}

void RecordingConsumer::note_resumption(const TopicPartition& partition, Offset offset) {
  stored_[partition.partition] = offset;
  if (GroupProgress* group = progress_in(partition)) {
    group->answers.push_back({std::max(began_, assigned_at_[partition.partition]), now(), offset});
  }
}

}  // namespace reprise::sim
