#include "net/client/consumer.hpp"

#include <algorithm>
#include <utility>

#include "net/client/fetcher.hpp"
#include "net/client/membership.hpp"
#include "net/client/offset_keeper.hpp"
#include "net/client/offsets.hpp"
#include "net/client/persist.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::client {
namespace {

Error no_group_id() {
  return {ErrorCode::invalid_group_id, "subscriptions and commits need a group.id"};
}

std::set<Holding> without(const std::set<Holding>& all, const std::set<Holding>& some) {
  std::set<Holding> rest;
  std::ranges::set_difference(all, some, std::inserter(rest, rest.end()));
  return rest;
}

std::vector<TopicPartition> partitions_in(const std::set<Holding>& holdings) {
  std::vector<TopicPartition> partitions;
  partitions.reserve(holdings.size());
  for (const auto& [partition, id] : holdings) partitions.push_back(partition);
  return partitions;
}

// Takes a copy, because the callback may subscribe anew.
void tell(const RebalanceListener::Callback& listener, const std::set<Holding>& holdings) {
  const RebalanceListener::Callback callback = listener;
  if (callback && !holdings.empty()) callback(partitions_in(holdings));
}

}  // namespace

struct Consumer::Parts {
  Parts(const Env& environment, ConsumerSettings given)
      : env(environment), settings(std::move(given)) {
    if (!settings.group_id) return;
    coordinator.emplace(env, brokers, Coordinator::KeyType::group, *settings.group_id);
    offsets.emplace(env, settings, brokers, *coordinator, fetcher, changed,
                    [this] { return member(); });
  }

  GroupMember member() {
    return membership ? membership->seat().member : GroupMember{settings.group_id.value_or("")};
  }

  Result<void> subscribe(Subscription subscription, RebalanceListener new_listener) {
    if (!coordinator) return no_group_id();
    listener = std::move(new_listener);
    if (!membership) {
      fetcher.assign({});
      membership.emplace(Seat{.env = env,
                              .settings = settings,
                              .brokers = brokers,
                              .coordinator = *coordinator,
                              .changed = changed,
                              .member = member()});
    }
    membership->resubscribe(std::move(subscription));
    return {};
  }

  // The group may change its mind while a callback waits.
  void settle() {
    Seat& seat = membership->seat();
    while (!seat.is_settled()) {
      const std::set<Holding> unwanted = without(seat.held, seat.granted);
      if (seat.is_lost || !unwanted.empty()) {
        give_up(unwanted);
        continue;
      }
      const std::set<Holding> added = without(seat.granted, seat.held);
      hold(seat.granted);
      tell(listener.assigned, added);
    }
  }

  void give_up(const std::set<Holding>& unwanted) {
    Seat& seat = membership->seat();
    if (!seat.is_lost && settings.auto_commit) offsets->commit_positions();
    if (seat.is_lost) {
      tell(listener.lost, seat.held);
      seat.is_lost = false;
      return hold({});
    }
    tell(listener.revoked, unwanted);
    hold(without(seat.held, unwanted));
  }

  void hold(std::set<Holding> holdings) {
    fetcher.assign(partitions_in(holdings));
    membership->seat().held = std::move(holdings);
    changed.notify();
  }

  Result<std::vector<PolledRecords>> poll_until(Instant deadline) {
    const Watch watch{changed, env.tasks.current()};
    while (true) {
      if (membership) settle();
      Instant wake_at = deadline;
      if (offsets) wake_at = std::min(wake_at, offsets->start_requests());
      std::vector<PolledRecords> polled = fetcher.take_fetched();
      if (!polled.empty()) return polled;
      if (std::optional<Error> error = take_error()) return std::move(*error);
      wake_at = std::min(wake_at, fetcher.start_requests());
      if (env.clock.now() >= deadline) return polled;
      const Alarm alarm{env, wake_at};
      env.tasks.park();
    }
  }

  Result<Offset> look_up(const TopicPartition& partition, Timestamp time) {
    const auto isolation = settings.reads_committed ? wire::Isolation::read_committed
                                                    : wire::Isolation::read_uncommitted;
    TRY(brokers.seek_news({partition.topic}));
    const Offset found = TRY(list_offset(brokers, partition, time, isolation)).offset;
    if (found.known()) return found;
    return TRY(list_offset(brokers, partition, wire::ListOffsetsRequest::latest, isolation)).offset;
  }

  std::optional<Error> take_error() {
    std::optional<Error> error = fetcher.take_error();
    if (!error && offsets) error = offsets->take_error();
    if (!error && membership) error = membership->take_error();
    return error ? error : brokers.take_refusal();
  }

  const Env& env;
  const ConsumerSettings settings;
  Brokers brokers{env, settings.client};
  Signal changed;
  RebalanceListener listener;
  std::optional<Coordinator> coordinator;
  Fetcher fetcher{env, settings, brokers, changed};
  std::optional<Membership> membership;
  std::optional<OffsetKeeper> offsets;
};

Consumer::Consumer(const Env& env, ConsumerSettings settings)
    : parts_(std::make_unique<Parts>(env, std::move(settings))) {}

Consumer::~Consumer() = default;

void Consumer::assign(const std::vector<TopicPartition>& partitions) {
  unsubscribe();
  parts_->fetcher.assign(partitions);
}

void Consumer::assign_all(const std::string& topic) {
  unsubscribe();
  parts_->fetcher.assign_all(topic);
}

Result<void> Consumer::subscribe(const std::vector<std::string>& topics,
                                 RebalanceListener listener) {
  return parts_->subscribe(TRY(Subscription::to_topics(topics)), std::move(listener));
}

Result<void> Consumer::subscribe_to_pattern(const std::string& pattern,
                                            RebalanceListener listener) {
  return parts_->subscribe(TRY(Subscription::to_pattern(pattern)), std::move(listener));
}

void Consumer::unsubscribe() {
  std::optional<Membership>& membership = parts_->membership;
  if (!membership) return;
  parts_->give_up(std::set{membership->seat().held});
  membership->leave();
  membership.reset();
}

void Consumer::close() {
  unsubscribe();
  if (parts_->settings.auto_commit) parts_->offsets->commit_positions();
  parts_->fetcher.close();
}

Result<std::vector<PolledRecords>> Consumer::poll(Duration timeout) {
  std::optional<Membership>& membership = parts_->membership;
  if (membership) membership->begin_poll();
  try {
    auto polled = parts_->poll_until(parts_->env.clock.now() + timeout);
    if (membership) membership->end_poll();
    return polled;
  } catch (const std::exception&) {  // From a listener.
    if (membership) membership->end_poll();
    throw;
  }
}

std::vector<TopicPartition> Consumer::assignment() const {
  return parts_->fetcher.assignment();
}

Result<void> Consumer::seek(const TopicPartition& partition, Offset offset) {
  return parts_->fetcher.seek(partition, offset);
}

Result<void> Consumer::seek(const TopicPartition& partition, Timestamp time) {
  const Instant deadline = parts_->env.clock.after(parts_->settings.api_timeout);
  const auto look_up = [&] { return parts_->look_up(partition, time); };
  return seek(partition, TRY(persist(parts_->env, deadline, look_up)));
}

Result<void> Consumer::set_paused(const TopicPartition& partition, bool is_paused) {
  return parts_->fetcher.set_paused(partition, is_paused);
}

std::vector<TopicPartition> Consumer::paused() const {
  return parts_->fetcher.paused();
}

void Consumer::rewind() {
  parts_->fetcher.rewind();
}

Offset Consumer::position(const TopicPartition& partition) const {
  return parts_->fetcher.position(partition);
}

GroupOffsets Consumer::positions() const {
  return parts_->fetcher.positions();
}

// Without an identity, a member would be taken for an outsider, whom nothing fences.
CommitOutcome Consumer::commit(const GroupOffsets& offsets) {
  if (!parts_->offsets) return {no_group_id()};
  if (parts_->membership && member().member_id.empty() && !offsets.empty()) {
    return {Error{ErrorCode::rebalance_in_progress, "the group has not been joined yet: poll"}};
  }
  return parts_->offsets->commit(offsets);
}

Result<GroupOffsets> Consumer::committed(const std::vector<TopicPartition>& partitions) {
  if (!parts_->offsets) return no_group_id();
  return parts_->offsets->committed(partitions);
}

GroupMember Consumer::member() const {
  return parts_->member();
}

void Consumer::observe(OffsetObserver observer) {
  if (parts_->offsets) parts_->offsets->observe(std::move(observer));
}

}  // namespace reprise::client
