#include "net/client/sender.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise::client {

void Sender::run() {
  while (true) {
    await_due_batch(std::nullopt);
    if (Result<std::unique_ptr<Session>> session = brokers_.open(broker_)) {
      const Error error = use(**session);
      for (const Flight& flight : std::exchange(flights_, {})) {
        for (const Parcel& parcel : flight.parcels) fail(parcel, error);
      }
      announce_progress();
    }
    accumulator_.want_metadata();
    sleep_for(env_, brokers_.backoff(++failures_));
  }
}

// Returns what broke the connection.
Error Sender::use(Session& session) {
  std::optional<Error> broken;
  const auto break_off = [&](const Result<void>& outcome) {
    if (outcome || broken) return;
    broken = outcome.error();
    session.close();
    accumulator_.sendable.notify();
  };

  Scope collector{env_};
  collector.spawn([&] {
    while (!broken) break_off(collect_answer(session));
  });
  while (true) {
    await_due_batch(broken);
    if (broken) return *broken;
    break_off(send_due_batches(session));
  }
}

// Nothing unless the queue's next batch may go to this sender's broker.
std::optional<Route> Sender::open_route(const TopicPartition& partition,
                                        const PartitionQueue& queue) const {
  if (settings_.transactional_id && !accumulator_.admitted.contains(partition)) return std::nullopt;
  std::optional<Route> route = brokers_.metadata().route(partition);
  if (route && route->leader.node == broker_ && queue.may_send_by(*route)) return route;
  return std::nullopt;
}

std::optional<Instant> Sender::next_due() const {
  if (std::ssize(flights_) >= settings_.max_in_flight) return std::nullopt;
  std::optional<Instant> earliest;
  for (const auto& [partition, queue] : accumulator_.queues) {
    const std::optional<Instant> due = queue.next_due(accumulator_.flushes > 0);
    if (!due || (earliest && *earliest <= *due)) continue;
    if (open_route(partition, queue)) earliest = due;
  }
  return earliest;
}

void Sender::await_due_batch(const std::optional<Error>& broken) {
  while (!broken) {
    const std::optional<Instant> due = next_due();
    const auto changed = [&] { return broken || next_due() != due; };
    if (!due) {
      wait(env_, accumulator_.sendable, changed);
    } else if (*due > env_.clock.now()) {
      wait_until(env_, accumulator_.sendable, *due, changed);
    } else {
      return;
    }
  }
}

// Once a request goes anyway, batches that still linger go with it. Where not all fit, the oldest
// go first, so that no partition starves.
std::vector<Sender::Parcel> Sender::take_due_batches() {
  std::multimap<Instant, Parcel> candidates;
  for (auto& [partition, queue] : accumulator_.queues) {
    const std::optional<Instant> due = queue.next_due(true);
    if (!due || *due > env_.clock.now()) continue;
    const std::optional<Route> route = open_route(partition, queue);
    if (!route) continue;
    candidates.emplace(*due, Parcel{&partition, *route, &queue});
  }

  std::vector<Parcel> parcels;
  std::int64_t room = settings_.max_request_size;
  for (auto& [due, parcel] : candidates) {
    if (!parcel.queue->next_due(true)) continue;  // Another has just used up the last epoch.
    room -= parcel.queue->next_size();
    if (room < 0 && !parcels.empty()) break;
    parcel.batch = parcel.queue->take(parcel.route);
    parcels.push_back(std::move(parcel));
  }
  if (settings_.idempotent && !accumulator_.identity.known()) accumulator_.needs_care.notify();
  return parcels;
}

Result<void> Sender::send_due_batches(Session& session) {
  wire::ProduceRequest request{
      .transactional_id = settings_.transactional_id,
      .acks = static_cast<std::int16_t>(settings_.acks),
      .timeout_ms = static_cast<std::int32_t>(settings_.client.request_timeout.count())};
  const Instant deadline = brokers_.request_deadline();
  flights_.push_back({take_due_batches(), deadline});
  for (const Parcel& parcel : flights_.back().parcels) {
    entry_for(request.topics, parcel.partition->topic, parcel.route.topic_id)
        .partitions.push_back({parcel.partition->partition, parcel.batch->encoded});
  }

  const auto ticket = TRY(session.send(request, deadline, accumulator_.newest_produce));
  if (settings_.acks != Acks::none) {
    flights_.back().ticket = ticket;
    flight_sent_.notify();
    return {};
  }
  for (const Parcel& parcel : flights_.back().parcels) {
    parcel.queue->succeed(parcel.batch, parcel.route.topic_id, {}, {});
  }
  flights_.pop_back();
  failures_ = 0;
  announce_progress();
  return {};
}

Result<void> Sender::collect_answer(Session& session) {
  wait(env_, flight_sent_, [&] { return !flights_.empty() && flights_.front().ticket; });
  const Flight& flight = flights_.front();
  const wire::ProduceResponse response = TRY(await_answer(session, flight));
  brokers_.metadata().learn_addresses(response.node_endpoints);
  for (const Parcel& parcel : flight.parcels) {
    settle(parcel, find_answer(response, *parcel.partition, parcel.route.topic_id));
  }
  flights_.pop_front();
  failures_ = 0;
  announce_progress();
  return {};
}

// A leader that is paused or cut off is not waited for once another has taken its place. Java's
// producer goes on waiting, and writes to the new leader meanwhile. Brokers must cope with that.
Result<wire::ProduceResponse> Sender::await_answer(Session& session, const Flight& flight) {
  bool runs_ahead = false;
  while (true) {
    const Instant look_up_at = std::min(flight.deadline, env_.clock.after(Brokers::patience));
    Result<wire::ProduceResponse> response = session.receive(*flight.ticket, look_up_at);
    if (response.code() != ErrorCode::request_timed_out || look_up_at == flight.deadline) {
      return response;
    }
    const auto has_moved = [&](const Parcel& parcel) { return has_another_leader(parcel); };
    if (std::ranges::none_of(flight.parcels, has_moved)) continue;
    if (runs_ahead || !env_.probes.takes("run ahead of a deposed leader")) {
      return Error{ErrorCode::request_timed_out, "the leader was replaced before it answered"};
    }
    runs_ahead = true;
    leave_flights_behind();
  }
}

void Sender::leave_flights_behind() {
  for (const Flight& flight : flights_) {
    for (const Parcel& parcel : flight.parcels) {
      if (has_another_leader(parcel)) parcel.queue->leave_behind(parcel.batch);
    }
  }
  accumulator_.sendable.notify();
}

bool Sender::has_another_leader(const Parcel& parcel) const {
  const std::optional<Route> route = brokers_.metadata().route(*parcel.partition);
  return route && route->leader.node != broker_;
}

void Sender::settle(const Parcel& parcel, const wire::ProduceResponse::Partition* answer) {
  if (answer == nullptr) {
    fail(parcel, {ErrorCode::network_exception, "the response leaves this partition out"});
  } else if (answer->error == ErrorCode::none) {
    parcel.queue->succeed(parcel.batch, parcel.route.topic_id, answer->base_offset,
                          answer->log_append_time);
  } else if (answer->error == ErrorCode::duplicate_sequence_number) {
    parcel.queue->succeed(parcel.batch, parcel.route.topic_id, {}, {});
  } else {
    if (is_retriable(answer->error)) accumulator_.want_metadata();
    const std::string name{name_of(answer->error)};
    const Error error{answer->error, answer->error_message.value_or(name)};
    const bool knows_better = brokers_.metadata().follow_hint(
        *parcel.partition, parcel.route.topic_id, answer->current_leader);
    if (knows_better) return parcel.queue->fail(parcel.batch, error, env_.clock.now());
    fail(parcel, error);
  }
}

void Sender::fail(const Parcel& parcel, const Error& error) {
  const Instant retry_at = env_.clock.now() + brokers_.backoff(parcel.batch->attempts);
  parcel.queue->fail(parcel.batch, error, retry_at);
}

void Sender::announce_progress() {
  accumulator_.progress.notify();
  accumulator_.sendable.notify();
}

}  // namespace reprise::client
