#include "net/client/offset_keeper.hpp"

#include <algorithm>
#include <utility>

#include "net/client/offset_messages.hpp"
#include "net/wire/offset_commit.hpp"

namespace reprise::client {
namespace {

bool stored_any(const std::optional<wire::OffsetCommitResponse>& response) {
  if (!response) return false;
  for (const auto& topic : response->topics) {
    if (std::ranges::count(topic.partitions, ErrorCode::none, &wire::OffsetOutcome::error) > 0) {
      return true;
    }
  }
  return false;
}

bool may_pass(ErrorCode code) {
  return is_retriable(code) || code == ErrorCode::stale_member_epoch;
}

bool may_pass_soon(ErrorCode code) {
  return may_pass(code) && code != ErrorCode::unknown_topic_id &&
         code != ErrorCode::unknown_topic_or_partition;
}

// The next heartbeat either brings the member up to date, or takes its partitions.
bool awaits_heartbeat(ErrorCode code) {
  return code == ErrorCode::stale_member_epoch || code == ErrorCode::unknown_member_id;
}

}  // namespace

OffsetKeeper::OffsetKeeper(const Env& env, const ConsumerSettings& settings, Brokers& brokers,
                           Coordinator& coordinator, Fetcher& fetcher, Signal& changed,
                           std::function<GroupMember()> member)
    : env_(env),
      settings_(settings),
      brokers_(brokers),
      coordinator_(coordinator),
      fetcher_(fetcher),
      changed_(changed),
      member_(std::move(member)),
      auto_commit_at_(env.clock.after(settings.auto_commit_interval)) {}

CommitOutcome OffsetKeeper::commit(const GroupOffsets& offsets) {
  if (offsets.empty()) return {};
  wait(env_, changed_, [&] { return !is_auto_committing_; });
  return send_commit(offsets, member_(), may_pass);
}

void OffsetKeeper::commit_positions() {
  wait(env_, changed_, [&] { return !is_auto_committing_; });
  const GroupOffsets offsets = fetcher_.positions();
  if (!offsets.empty()) send_commit(offsets, member_(), may_pass_soon);
}

// A heartbeat may overtake a commit, and raise the member's epoch. The commit can then take the new
// one, because the application gives up nothing while it waits here.
CommitOutcome OffsetKeeper::send_commit(const GroupOffsets& offsets, GroupMember member,
                                        Retries retries) {
  if (observer_.committing) observer_.committing(offsets, member);
  const Instant deadline = env_.clock.after(settings_.api_timeout);
  CommitOutcome outcome;
  for (std::int64_t failures = 1;; ++failures) {
    wire::OffsetCommitRequest request;
    const Version newest = fill_commit(request, offsets, member);
    const auto reply =
        coordinator_.call(request, std::min(deadline, brokers_.request_deadline()), newest);
    outcome.error = reply.error;
    if (reply.in_doubt || stored_any(reply.response)) outcome.maybe_written = true;
    if (reply.has_strays) outcome.has_strays = true;

    const Instant retry_at = env_.clock.now() + brokers_.backoff(failures);
    if (!retries(reply.code()) || retry_at >= deadline) break;
    sleep_until(env_, retry_at);
    if (reply.code() != ErrorCode::stale_member_epoch) continue;
    if (member == member_()) break;
    member = member_();
  }
  if (observer_.committed) observer_.committed(offsets, outcome);
  return outcome;
}

Result<GroupOffsets> OffsetKeeper::committed(const std::vector<TopicPartition>& partitions) {
  std::vector<wire::OffsetFetchRequest::Topic> topics;
  for (const auto& [topic, index] : partitions) {
    entry_for(topics, topic, {}).partitions.push_back(index);
  }
  const auto reply =
      coordinator_.insist(offsets_question({*settings_.group_id}, topics, true),
                          env_.clock.after(settings_.api_timeout), newest_offset_fetch_by_name);
  TRY(reply.result());
  return offsets_in(*reply.response);
}

Instant OffsetKeeper::start_requests() {
  if (!is_placing_ && !fetcher_.unplaced().empty()) {
    is_placing_ = true;
    tasks_.spawn([this] {
      const Result<void> placed = place_cursors();
      placing_failures_ = placed ? 0 : placing_failures_ + 1;
      if (!placed && !is_retriable(placed.code()) && !awaits_heartbeat(placed.code())) {
        error_ = placed.error();
      }
      changed_.notify();
      if (!placed) sleep_for(env_, brokers_.backoff(placing_failures_));
      is_placing_ = false;
      changed_.notify();
    });
  }
  return start_auto_commit();
}

// The positions and the identity are taken together, before anything more is polled.
Instant OffsetKeeper::start_auto_commit() {
  if (!settings_.auto_commit || is_auto_committing_) return Instant::max();
  if (env_.clock.now() < auto_commit_at_) return auto_commit_at_;
  auto_commit_at_ =
      env_.clock.after(std::max(settings_.auto_commit_interval, std::chrono::milliseconds{1}));
  GroupOffsets offsets = fetcher_.positions();
  if (offsets.empty()) return auto_commit_at_;

  is_auto_committing_ = true;
  tasks_.spawn([this, offsets = std::move(offsets), member = member_()] {
    send_commit(offsets, member, [](ErrorCode) { return false; });
    is_auto_committing_ = false;
    changed_.notify();
  });
  return Instant::max();
}

// A partition whose offset a transaction holds does not keep the others waiting.
Result<void> OffsetKeeper::place_cursors() {
  const std::vector<Fetcher::Unplaced> waiting = fetcher_.unplaced();
  if (waiting.empty()) return {};
  std::vector<wire::OffsetFetchRequest::Topic> topics;
  Version newest = any_version;
  for (const Fetcher::Unplaced& one : waiting) {
    entry_for(topics, one.partition.topic, one.topic_id)
        .partitions.push_back(one.partition.partition);
    if (!one.topic_id.known()) newest = newest_offset_fetch_by_name;
  }
  const bool signs = settings_.protocol == GroupProtocol::consumer;
  const GroupMember asker = signs ? member_() : GroupMember{*settings_.group_id};
  const auto reply =
      coordinator_.call(offsets_question(asker, topics, true), brokers_.request_deadline(), newest);
  if (!reply.response) return reply.result();

  const wire::OffsetFetchResponse::Group group = sole_group(*reply.response);
  TRY(check_answer(group));
  Result<void> outcome = reply.result();
  for (const Fetcher::Unplaced& one : waiting) {
    const auto* answer = find_answer(group, one.partition, one.topic_id);
    if (answer == nullptr) outcome = Error{ErrorCode::network_exception, "an offset was left out"};
    if (answer == nullptr || answer->error != ErrorCode::none) continue;
    const CommittedOffset offset = offset_in(*answer, one.topic_id);
    if (fetcher_.place(one, offset) && observer_.resumed) observer_.resumed(one.partition, offset);
  }
  if (outcome.code() == ErrorCode::unknown_topic_id) fetcher_.doubt_metadata();
  return outcome;
}

}  // namespace reprise::client
