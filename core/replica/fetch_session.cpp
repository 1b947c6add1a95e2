#include "core/replica/fetch_session.hpp"

#include <algorithm>
#include <utility>

#include "core/controller/topic_name.hpp"
#include "core/env/wait.hpp"
#include "core/replica/divergence.hpp"

namespace reprise {

ReplicaFetch::Response FetchSession::serve(const ReplicaFetch& request) {
  constexpr std::chrono::milliseconds longest_put_off{100};
  serial_ = request.serial;
  take_positions(request);

  Reply reply{.room = std::max<std::int64_t>(request.max_bytes, 1),
              .partition_room = request.max_partition_bytes,
              .throttled_room = request.max_throttled_bytes,
              .is_to_nearly_full = request.is_nearly_full};
  Instant deadline = env_.clock.after(std::chrono::milliseconds{request.max_wait_ms});
  const auto is_hurried = [&] { return hurried_ >= request.serial; };
  do {
    look_at_queued(reply);
    if (!put_off_.empty()) deadline = std::min(deadline, env_.clock.after(longest_put_off));
  } while (!reply.is_urgent && !is_hurried() && env_.clock.now() < deadline &&
           wait_until(env_, wake_, deadline, [&] { return !queue_.empty() || is_hurried(); }));

  ReplicaFetch::Response response;
  response.news.reserve(reply.news.size());
  for (auto& [partition, news] : reply.news) response.news.push_back(std::move(news));
  return response;
}

void FetchSession::on_change(const PartitionId& partition) {
  const auto entry = entries_.find(partition);
  if (entry == entries_.end() || std::exchange(entry->second.is_queued, true)) return;
  queue_.push_back(partition);
  wake_.notify();
}

void FetchSession::hurry(std::int64_t serial) {
  if (serial <= hurried_) return;
  hurried_ = serial;
  wake_.notify();
}

void FetchSession::take_positions(const ReplicaFetch& request) {
  for (const PartitionId& partition : request.dropped) entries_.erase(partition);
  for (const PartitionId& partition : std::exchange(put_off_, {})) on_change(partition);
  for (const Position& position : request.positions) {
    Entry& entry = entries_[position.holding.partition];
    if (entry.position.holding.leader_epoch != position.holding.leader_epoch) entry.told.reset();
    entry.position = position;
    on_change(position.holding.partition);
  }
}

// What finds no room stays at the front of the queue, so that no partition starves.
void FetchSession::look_at_queued(Reply& reply) {
  for (std::size_t left = queue_.size(); left > 0 && !queue_.empty() && reply.room > 0; --left) {
    const PartitionId partition = queue_.front();
    queue_.pop_front();
    const Result<void> looked = look_at(partition, reply);
    if (looked) continue;
    env_.log.debug("cannot serve broker {}: {}", follower_.node, looked.error().message);
    put_off_.insert(partition);
  }
}

Result<void> FetchSession::look_at(const PartitionId& partition, Reply& reply) {
  const auto found = entries_.find(partition);
  if (found == entries_.end() || !std::exchange(found->second.is_queued, false)) return {};
  const Position position = found->second.position;
  const std::shared_ptr<Replica> replica = find_(partition);
  if (!replica || !replica->leads(follower_.node, position.holding.leader_epoch)) return {};

  if (position.is_damaged) {
    entries_.erase(partition);
    reply.news[partition] = {.partition = partition,
                             .leader_epoch = replica->leader_epoch(),
                             .from = position.end,
                             .is_to_damaged = true};
    reply.is_urgent = true;
    return {};
  }

  Log& log = *replica->log();
  const Comparison comparison = compare_logs({log.epochs(), log.floor(), log.end()}, position.end,
                                             position.last_epoch, env_.safeguards);
  const bool agrees = std::holds_alternative<Agreement>(comparison);
  if (agrees || !env_.safeguards.guard_against(Safeguard::diverged_fetch_counted)) {
    replica->on_follower(follower_, position.holding);
    replica->on_follower_compacted(follower_.node, position.compacted_below);
  }

  PartitionNews news{partition, replica->leader_epoch(), position.end};
  if (agrees) {
    TRY(add_records(*replica, position, news, reply));
  } else if (const auto* divergence = std::get_if<Divergence>(&comparison)) {
    news.divergence = *divergence;
  } else {
    news.origin = TRY(log.origin());
  }
  // The disk may have kept us waiting.
  const auto entry = entries_.find(partition);
  if (entry == entries_.end() || news.leader_epoch != replica->leader_epoch()) return {};
  // After the read, so that it tells of any compaction that the records have been through.
  news.leader = replica->leader_state();

  std::optional<LeaderState>& told = entry->second.told;
  const bool is_urgent = !agrees || !told || news.extends_log();
  if (!is_urgent && told == news.leader) return {};
  told = agrees ? std::optional{news.leader} : std::nullopt;
  reply.is_urgent = reply.is_urgent || is_urgent;
  reply.news.insert_or_assign(partition, std::move(news));
  return {};
}

Result<void> FetchSession::add_records(Replica& replica, const Position& position,
                                       PartitionNews& news, Reply& reply) {
  Log& log = *replica.log();
  if (position.end >= log.written()) return {};
  if (reply.is_to_nearly_full && !is_internal_topic(log.identity().name.topic)) {
    env_.probes.reached("a follower has no room for records");
    replica.on_follower_stuck(follower_.node);
    put_off_.insert(news.partition);
    return {};
  }

  const bool in_sync = is_among(follower_.node, replica.state().isr);
  const bool is_throttled_here = !in_sync && replica.is_throttled_as_leader();
  news.is_throttled = !in_sync && position.is_throttled;
  std::int64_t allowed = Throttle::unlimited;
  if (is_throttled_here) allowed = throttle_.allowance(env_.clock.now());
  if (news.is_throttled) allowed = std::min(allowed, reply.throttled_room);
  if (allowed <= 0) {
    env_.probes.reached("a replica is throttled");
    put_off_.insert(news.partition);
    return {};
  }

  // Bytes that are sent by sendfile are never looked at. If they have rotted, this finds out.
  if (position.got_bad_batch) TRY(log.read_batches(position.end, log.written(), 0));
  const std::int64_t most = std::min({allowed, reply.room, reply.partition_room});
  const auto max_bytes = static_cast<std::uint64_t>(std::max<std::int64_t>(most, 0));
  auto [range, omissions] = TRY(log.read_copy(position.end, max_bytes));
  if (!omissions.gaps.empty()) news.omissions = std::move(omissions);
  if (range.size == 0) return {};

  reply.room -= static_cast<std::int64_t>(range.size);
  if (news.is_throttled) reply.throttled_room -= static_cast<std::int64_t>(range.size);
  if (is_throttled_here) throttle_.charge(range.size);
  news.records = log.to_send(std::move(range));
  return {};
}

}  // namespace reprise
