#include "net/client/fetcher.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/client/offsets.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::client {
namespace {

wire::Isolation isolation_of(const ConsumerSettings& settings) {
  return settings.reads_committed ? wire::Isolation::read_committed
                                  : wire::Isolation::read_uncommitted;
}

AbortFilter aborted_in(const wire::FetchResponse::Partition& answer,
                       const ConsumerSettings& settings) {
  AbortFilter filter;
  if (!settings.reads_committed || !answer.aborted_transactions) return filter;
  for (const auto& [producer, first_offset] : *answer.aborted_transactions) {
    filter.add(producer, first_offset);
  }
  return filter;
}

}  // namespace

Fetcher::Fetcher(const Env& env, const ConsumerSettings& settings, Brokers& brokers,
                 Signal& changed)
    : env_(env),
      settings_(settings),
      brokers_(brokers),
      changed_(changed),
      refresh_at_(env.clock.now()) {}

void Fetcher::assign(const std::vector<TopicPartition>& partitions) {
  whole_topics_.clear();
  ++assignments_;
  std::erase_if(cursors_, [&](const auto& entry) {
    return std::ranges::count(partitions, entry.first) == 0;
  });
  std::erase_if(set_aside_,
                [&](const auto& entry) { return !cursors_.contains(entry.first.first); });
  std::erase_if(paused_, [&](const auto& partition) { return !cursors_.contains(partition); });
  for (const TopicPartition& partition : partitions) cursors_.try_emplace(partition);
  follow_metadata();
}

void Fetcher::assign_all(const std::string& topic) {
  whole_topics_.insert(topic);
  refresh_at_ = env_.clock.now();
}

std::vector<TopicPartition> Fetcher::assignment() const {
  std::vector<TopicPartition> partitions;
  partitions.reserve(cursors_.size());
  for (const auto& [partition, cursor] : cursors_) partitions.push_back(partition);
  return partitions;
}

Result<void> Fetcher::seek(const TopicPartition& partition, Offset offset) {
  const auto cursor = cursors_.find(partition);
  if (cursor == cursors_.end() || !offset.known()) {
    return fail(ErrorCode::invalid_request, "cannot seek to {} in {}: {}", offset,
                quote(to_string(partition)),
                offset.known() ? "assign it first" : "offsets start at 0");
  }
  cursor->second.move_to(offset);
  return {};
}

void Fetcher::rewind() {
  set_aside_.clear();
  for (auto& [partition, cursor] : cursors_) {
    cursor.move_to({});
    cursor.is_placed = false;
  }
}

Result<void> Fetcher::set_paused(const TopicPartition& partition, bool is_paused) {
  if (!cursors_.contains(partition)) {
    return fail(ErrorCode::invalid_request, "{} is not assigned", quote(to_string(partition)));
  }
  if (is_paused) {
    paused_.insert(partition);
  } else {
    paused_.erase(partition);
  }
  return {};
}

Offset Fetcher::position(const TopicPartition& partition) const {
  const auto cursor = cursors_.find(partition);
  return cursor == cursors_.end() ? Offset{} : cursor->second.position();
}

GroupOffsets Fetcher::positions() const {
  GroupOffsets offsets;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.position().known()) offsets.emplace(partition, cursor.to_commit());
  }
  return offsets;
}

std::vector<Fetcher::Unplaced> Fetcher::unplaced() const {
  std::vector<Unplaced> waiting;
  for (const auto& [partition, cursor] : cursors_) {
    if (is_placed(cursor) || !brokers_.metadata().topic(partition.topic)) continue;
    waiting.push_back({partition, cursor.topic_id, assignments_, cursor.generation});
  }
  return waiting;
}

bool Fetcher::place(const Unplaced& asked, const CommittedOffset& committed) {
  if (asked.assignment != assignments_) return false;
  Cursor& cursor = cursors_.at(asked.partition);
  if (cursor.generation != asked.generation || cursor.topic_id != asked.topic_id) return false;
  cursor.move_to(committed.offset);
  if (committed.offset.known()) cursor.last_epoch = committed.leader_epoch;
  return true;
}

std::vector<PolledRecords> Fetcher::take_fetched() {
  std::vector<PolledRecords> polled;
  std::ptrdiff_t room = settings_.max_poll_records;
  for (auto& [partition, cursor] : cursors_) {
    if (paused_.contains(partition)) continue;
    std::vector<Record> records = cursor.take(room);
    if (records.empty()) continue;
    room -= std::ssize(records);
    polled.push_back(
        {partition, cursor.topic_id, std::move(records), cursor.served_in, cursor.to_commit()});
  }
  return polled;
}

std::optional<Error> Fetcher::take_error() {
  for (auto& [partition, cursor] : cursors_) {
    if (!cursor.error || paused_.contains(partition)) continue;
    return std::exchange(cursor.error, std::nullopt);
  }
  return std::nullopt;
}

Instant Fetcher::start_requests() {
  follow_metadata();  // The group's tasks may have refreshed it.
  const Instant overdue_at = env_.clock.after(settings_.fetch_max_wait + Brokers::patience);
  for (const auto& [partition, cursor] : cursors_) {
    if (paused_.contains(partition)) continue;
    const std::optional<Route> route = route_for(partition, cursor);
    if (!route) {
      refresh_at_ = env_.clock.now();
    } else if (is_placed(cursor) && busy_.emplace(route->leader.node, overdue_at).second) {
      tasks_.spawn([this, broker = route->leader.node] { visit(broker); });
    }
  }
  if (!refreshing_ && env_.clock.now() >= next_refresh()) {
    refreshing_ = true;
    tasks_.spawn([this] { refresh_metadata(); });
  }
  return refreshing_ ? Instant::max() : next_refresh();
}

// The last request of a session may queue behind a fetch that is still parked. Nothing depends on
// it, so its answer is not waited for.
void Fetcher::close() {
  tasks_.stop();
  assign({});
  const Instant deadline = env_.clock.after(Brokers::patience);
  for (auto& [broker, line] : std::exchange(lines_, {})) {
    if (line.session.is_open()) (void)line.connection->send(line.session.farewell(), deadline);
  }
}

// A leader from before the epoch of a committed offset would take that offset for a mistake.
std::optional<Route> Fetcher::route_for(const TopicPartition& partition,
                                        const Cursor& cursor) const {
  std::optional<Route> route = brokers_.metadata().route(partition);
  if (route && route->leader.epoch.known() && route->leader.epoch < cursor.last_epoch) {
    route.reset();
  }
  return route;
}

// A leader that is silent may have been replaced.
Instant Fetcher::next_refresh() const {
  Instant next = refresh_at_;
  for (const auto& [broker, overdue_at] : busy_) next = std::min(next, overdue_at);
  return next;
}

void Fetcher::refresh_metadata() {
  std::set<std::string> topics = whole_topics_;
  for (const auto& [partition, cursor] : cursors_) topics.insert(partition.topic);
  refresh_at_ = env_.clock.after(settings_.client.metadata_max_age);
  const bool answered = brokers_.seek_news(topics).ok();
  for (auto& [broker, overdue_at] : busy_) {
    overdue_at = std::max(overdue_at, env_.clock.after(Brokers::patience));
  }
  follow_metadata();
  changed_.notify();

  const auto is_known = [&](const std::string& name) {
    return brokers_.metadata().topic(name).ok();
  };
  const bool satisfied = answered && std::ranges::all_of(topics, is_known);
  refresh_failures_ = satisfied ? 0 : refresh_failures_ + 1;
  if (!satisfied) refresh_at_ = env_.clock.now();
  sleep_for(env_, brokers_.backoff(refresh_failures_));
  refreshing_ = false;
  changed_.notify();
}

void Fetcher::follow_metadata() {
  for (const std::string& topic : whole_topics_) {
    const Result<const TopicLayout*> layout = brokers_.metadata().topic(topic);
    for (std::int32_t index = 0; layout && index < (*layout)->partitions(); ++index) {
      cursors_.try_emplace({topic, index});
    }
  }
  for (auto& [partition, cursor] : cursors_) {
    const Result<const TopicLayout*> layout = brokers_.metadata().topic(partition.topic);
    if (layout && (*layout)->id != cursor.topic_id) switch_topic(partition, cursor, (*layout)->id);
  }
}

void Fetcher::switch_topic(const TopicPartition& partition, Cursor& cursor, TopicId id) {
  if (cursor.topic_id.known()) {
    const std::uint64_t generation = cursor.generation + 1;
    Cursor& kept = set_aside_[{partition, cursor.topic_id}];
    kept = std::exchange(cursor, {});
    if (auto former = set_aside_.extract({partition, id})) cursor = std::move(former.mapped());
    cursor.generation = generation;
  }
  cursor.topic_id = id;
}

void Fetcher::visit(NodeId broker) {
  const Result<void> positioned = reset_positions(broker);
  const Result<void> fetched = fetch_from(broker);
  if (positioned && fetched) {
    failures_.erase(broker);
  } else {
    refresh_at_ = env_.clock.now();
    changed_.notify();
    sleep_for(env_, brokers_.backoff(++failures_[broker]));
  }
  busy_.erase(broker);
  changed_.notify();
}

std::vector<Fetcher::Asked> Fetcher::hungry_partitions_of(NodeId broker) {
  follow_metadata();  // It may have changed while a refresh is still under way.
  std::vector<Asked> hungry;
  for (const auto& [partition, cursor] : cursors_) {
    if (paused_.contains(partition)) continue;
    const std::optional<Route> route = route_for(partition, cursor);
    if (is_placed(cursor) && cursor.wants_more() && route && route->leader.node == broker) {
      hungry.push_back({partition, assignments_, cursor.generation, *route});
    }
  }
  return hungry;
}

// Null if, while we waited, the cursor was moved or given up, or the leader changed.
Cursor* Fetcher::cursor_of(const Asked& asked) {
  if (asked.assignment != assignments_) return nullptr;
  if (brokers_.metadata().route(asked.partition) != asked.route) return nullptr;
  Cursor& cursor = cursors_.at(asked.partition);
  return cursor.generation == asked.generation ? &cursor : nullptr;
}

Result<void> Fetcher::reset_positions(NodeId broker) {
  const Timestamp question = settings_.offset_reset == OffsetReset::earliest
                                 ? wire::ListOffsetsRequest::earliest
                                 : wire::ListOffsetsRequest::latest;
  Result<void> outcome;
  for (const Asked& asked : hungry_partitions_of(broker)) {
    Cursor* cursor = cursor_of(asked);
    if (cursor == nullptr || cursor->next_fetch.known()) continue;
    if (settings_.offset_reset == OffsetReset::none) {
      cursor->error =
          fail(ErrorCode::offset_out_of_range, "{} has no position: seek, or set auto.offset.reset",
               quote(to_string(asked.partition)));
      continue;
    }
    const Result<ListedOffset> found =
        list_offset(brokers_, asked.partition, question, isolation_of(settings_));
    cursor = cursor_of(asked);
    if (!found) outcome = found.error();
    if (found && cursor != nullptr) cursor->move_to(found->offset);
  }
  return outcome;
}

Result<void> Fetcher::fetch_from(NodeId broker) {
  std::vector<Asked> all_asked = hungry_partitions_of(broker);
  std::erase_if(all_asked, [&](const Asked& one) { return !cursor_of(one)->next_fetch.known(); });
  if (all_asked.empty()) return {};
  // Only the first partition is sure of a batch that exceeds the limits, so they take turns.
  const auto first = static_cast<std::ptrdiff_t>(fetches_++ % all_asked.size());
  std::ranges::rotate(all_asked, all_asked.begin() + first);

  const wire::FetchResponse response = TRY(send_fetch(broker, all_asked));
  brokers_.metadata().learn_addresses(response.node_endpoints);
  Result<void> outcome;
  for (const Asked& asked : all_asked) {
    Cursor* cursor = cursor_of(asked);
    if (cursor == nullptr) continue;
    const auto* answer = find_answer(response, asked.partition, cursor->topic_id);
    if (answer == nullptr) continue;
    if (brokers_.metadata().follow_hint(asked.partition, cursor->topic_id,
                                        answer->current_leader)) {
      continue;
    }
    cursor->served_in = asked.route.leader.epoch;
    const Result<void> accepted = accept(asked.partition, *cursor, *answer);
    if (!accepted) outcome = accepted;
  }
  return outcome;
}

Result<wire::FetchResponse> Fetcher::send_fetch(NodeId broker,
                                                const std::vector<Asked>& all_asked) {
  wire::FetchRequest request{
      .max_wait_ms = static_cast<std::int32_t>(settings_.fetch_max_wait.count()),
      .min_bytes = settings_.fetch_min_bytes,
      .max_bytes = settings_.fetch_max_bytes,
      .isolation = isolation_of(settings_)};
  for (const Asked& asked : all_asked) {
    const Cursor& cursor = *cursor_of(asked);
    entry_for(request.topics, asked.partition.topic, cursor.topic_id)
        .partitions.push_back({.index = asked.partition.partition,
                               .current_leader_epoch = asked.route.leader.epoch,
                               .fetch_offset = cursor.next_fetch,
                               .last_fetched_epoch = cursor.last_epoch,
                               .max_bytes = settings_.max_partition_fetch_bytes});
  }

  auto& [connection, session] = lines_[broker];
  if (!connection || !connection->is_open()) connection = TRY(brokers_.open(broker));
  if (settings_.uses_fetch_sessions) session.abridge(request);
  wire::FetchResponse response = TRY(connection->call(request, brokers_.request_deadline()));
  if (settings_.uses_fetch_sessions) session.follow(response);
  if (response.error != ErrorCode::none) return Error{response.error, "the fetch was refused"};
  return response;
}

// Fails if the fetch is worth repeating after a pause. Other errors are left in the cursor.
Result<void> Fetcher::accept(const TopicPartition& partition, Cursor& cursor,
                             const wire::FetchResponse::Partition& answer) const {
  const auto report = [&](ErrorCode code, std::string_view what) {
    cursor.error =
        fail(code, "offset {} of {}: {}", cursor.next_fetch, quote(to_string(partition)), what);
  };
  const bool is_astray = answer.error == ErrorCode::offset_out_of_range || answer.diverging_epoch;
  if (is_astray && settings_.offset_reset == OffsetReset::none) {
    report(ErrorCode::offset_out_of_range, "not in the log");
  } else if (is_astray) {
    // The leader's last common epoch may go on past all that we have read.
    const auto& parting = answer.diverging_epoch;
    cursor.move_to(parting ? std::min(parting->end_offset, cursor.next_fetch) : Offset{});
  } else if (is_retriable(answer.error)) {
    return Error{answer.error, std::string{name_of(answer.error)}};
  } else if (answer.error != ErrorCode::none) {
    report(answer.error, name_of(answer.error));
  } else if (const auto absorbed =
                 cursor.absorb(std::get<Bytes>(answer.records), aborted_in(answer, settings_));
             !absorbed) {
    report(ErrorCode::corrupt_message, absorbed.error().message);
  }
  return {};
}

}  // namespace reprise::client
