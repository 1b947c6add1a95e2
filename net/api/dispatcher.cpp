#include "net/api/dispatcher.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/api/translation.hpp"

namespace reprise::inline v1 {
namespace {

Error producer_is_closed() {
  return {ErrorCode::invalid_request, "the producer is closed"};
}

std::optional<Bytes> move_in(std::optional<std::string>& text) {
  return text ? std::optional{Bytes{std::move(*text)}} : std::nullopt;
}

client::ProducerRecord move_in(ProducerRecord record) {
  client::ProducerRecord moved{std::move(record.topic), record.partition,
                               Timestamp{record.timestamp.value_or(-1)}, move_in(record.key),
                               move_in(record.value)};
  for (auto& [name, value] : record.headers) {
    moved.headers.push_back({Bytes{std::move(name)}, move_in(value)});
  }
  return moved;
}

}  // namespace

Dispatcher::Dispatcher(const Env& env, const client::ProducerSettings& settings,
                       ProducerHooks hooks, Executor* executor)
    : env_(env), executor_(*executor), max_block_(settings.max_block), hooks_(std::move(hooks)) {
  producer_.emplace(env, settings);
  tasks_.spawn([this] { pass_on_backlog(); });
}

std::size_t Dispatcher::weight_of(const ProducerRecord& record) {
  std::size_t bytes = sizeof(PendingDelivery::State);
  if (record.key) bytes += record.key->size();
  if (record.value) bytes += record.value->size();
  for (const auto& [name, value] : record.headers) {
    bytes += name.size() + (value ? value->size() : 0);
  }
  return bytes;
}

void Dispatcher::take(const Parcel& parcel) {
  parcel->delivery.partition.topic = parcel->record.topic;
  if (!producer_) {
    backlog_bytes -= weight_of(parcel->record);
    return tell(*parcel, {.error = producer_is_closed(), .partition = -1});
  }
  // Its time runs while it waits behind others, so it must not have to ask only then.
  producer_->expect_topic(parcel->record.topic);
  backlog_.push_back(
      untold_.insert(untold_.end(), {parcel, ++taken_, env_.clock.after(max_block_)}));
  backlog_changed_.notify();
}

void Dispatcher::pass_on_backlog() {
  while (true) {
    wait(env_, backlog_changed_, [&] { return !backlog_.empty(); });
    const Place place = backlog_.front();
    const std::size_t weight = weight_of(place->parcel->record);
    const Result<void> passed = pass_on(place);
    backlog_.pop_front();
    backlog_bytes -= weight;
    backlog_changed_.notify();
    if (passed) continue;
    const bool is_open = producer_->transaction_state() == client::TransactionState::open;
    if (is_open && !refusal_) refusal_ = passed.error();
    tell(place, {.error = passed.error(), .partition = -1});
  }
}

Result<void> Dispatcher::pass_on(Place place) {
  ProducerRecord& record = place->parcel->record;
  if (hooks_.partitioner && !record.partition) record.partition = TRY(choose_partition(*place));
  const auto on_delivery = [this, place](const client::Delivery& delivery) {
    tell(place, delivery);
  };
  return producer_->send(move_in(std::move(record)), on_delivery, place->deadline);
}

Result<std::int32_t> Dispatcher::choose_partition(const Waiting& waiting) {
  const ProducerRecord& record = waiting.parcel->record;
  const std::int32_t count = TRY(producer_->await_partition_count(record.topic, waiting.deadline));
  const Executor::NoWaiting guard{executor_};
  try {
    return hooks_.partitioner(record, count);
  } catch (const std::exception& error) {
    return fail(ErrorCode::invalid_request, "the partitioner threw: {}", printable(error.what()));
  }
}

void Dispatcher::tell(Place place, const client::Delivery& delivery) {
  const Parcel parcel = std::move(place->parcel);
  untold_.erase(place);
  tell(*parcel, delivery);
  told_.notify();
}

void Dispatcher::tell(PendingDelivery::State& state, const client::Delivery& delivery) const {
  if (delivery.error) state.delivery.error = outer(*delivery.error);
  state.delivery.maybe_written = delivery.maybe_written;
  state.delivery.partition.index = delivery.partition;
  state.delivery.offset = delivery.offset.value;
  state.delivery.timestamp = delivery.timestamp.value;

  const auto call = [&](const DeliveryCallback& callback) {
    const Executor::NoWaiting guard{executor_};
    try {
      if (callback) callback(state.delivery);
    } catch (const std::exception& error) {
      env_.log.error("a delivery callback threw: {}", error.what());
    }
  };
  for (const Interceptor& interceptor : hooks_.interceptors) call(interceptor.on_delivery);
  call(std::exchange(state.callback, nullptr));
  state.is_known = true;
  state.known.notify();
}

void Dispatcher::await_backlog() {
  const std::uint64_t last = taken_;
  wait(env_, backlog_changed_, [&] { return backlog_.empty() || backlog_.front()->number > last; });
}

void Dispatcher::flush() {
  if (!producer_) return;
  const std::uint64_t last = taken_;
  const client::Flushing flushing = producer_->hurry();
  wait(env_, told_, [&] { return untold_.empty() || untold_.front().number > last; });
}

void Dispatcher::close(std::chrono::milliseconds patience) {
  using enum client::TransactionState;
  if (!producer_) return;
  bool is_done = false;
  Scope closing{env_};
  closing.spawn([&] {
    const client::TransactionState state = transaction_state();
    if (state == open || state == must_abort) static_cast<void>(abort());
    while (!untold_.empty()) flush();  // Callbacks may send more.
    is_done = true;
    told_.notify();
  });
  wait_until(env_, told_, env_.clock.after(patience), [&] { return is_done; });
  closing.stop();
  tasks_.stop();
  producer_.reset();

  const std::uint64_t first_unsent = backlog_.empty() ? taken_ + 1 : backlog_.front()->number;
  backlog_.clear();
  backlog_bytes = 0;
  backlog_changed_.notify();
  while (!untold_.empty()) {
    const bool maybe_written = untold_.front().number < first_unsent;
    tell(untold_.begin(), {producer_is_closed(), maybe_written, {}, -1});
  }
}

Result<void> Dispatcher::transact(const std::function<Result<void>(client::Producer&)>& step) {
  await_backlog();
  return producer_ ? step(*producer_) : producer_is_closed();
}

Result<void> Dispatcher::commit() {
  return transact([this](client::Producer& producer) -> Result<void> {
    if (refusal_) return *refusal_;
    const std::optional<Error> error = producer.commit_transaction().error;
    return error ? Result<void>{*error} : Result<void>{};
  });
}

Result<void> Dispatcher::abort() {
  return transact([this](client::Producer& producer) -> Result<void> {
    if (const std::optional<Error> error = producer.abort_transaction().error) return *error;
    refusal_.reset();
    return {};
  });
}

client::TransactionState Dispatcher::transaction_state() {
  using enum client::TransactionState;
  if (!producer_) return broken;
  const client::TransactionState state = producer_->transaction_state();
  return state == open && refusal_ ? must_abort : state;
}

}  // namespace reprise::inline v1
