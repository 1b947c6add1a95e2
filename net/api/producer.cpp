#include <map>
#include <utility>

#include <reprise/producer.hpp>

#include "core/env/wait.hpp"
#include "net/api/dispatcher.hpp"
#include "net/api/executor.hpp"
#include "net/api/translation.hpp"
#include "net/client/partitioner.hpp"

namespace reprise::inline v1 {
namespace {

// Beside buffer.memory. It is enough that a sender seldom waits for the background to catch up.
constexpr std::size_t most_backlog_bytes = 1 << 20;

static_assert(static_cast<int>(TransactionState::broken) ==
              static_cast<int>(client::TransactionState::broken));

}  // namespace

std::int32_t murmur2_partition(std::string_view key, std::int32_t partitions) {
  return client::partition_of(key, std::max(partitions, 1));
}

Partitioner round_robin_partitioner() {
  std::map<std::string, std::int64_t> counts;
  return [counts](const ProducerRecord& record, std::int32_t partitions) mutable {
    return static_cast<std::int32_t>(counts[record.topic]++ % partitions);
  };
}

PendingDelivery::PendingDelivery(std::shared_ptr<Executor> executor, std::shared_ptr<State> state)
    : executor_(std::move(executor)), state_(std::move(state)) {}

bool PendingDelivery::is_ready() const {
  return state_->is_known;
}

Delivery PendingDelivery::wait() const {
  const auto await_news = [this](const Env& env) {
    reprise::wait(env, state_->known, [this] { return is_ready(); });
  };
  if (!is_ready()) executor_->run(await_news);
  return state_->delivery;
}

Delivery PendingDelivery::value() const {
  Delivery delivery = wait();
  if (delivery.error) throw ClientException{*delivery.error};
  return delivery;
}

struct Producer::Parts {
  Parts(const Context& context, const Properties& properties, const ProducerHooks& hooks)
      : interceptors(hooks.interceptors),
        dispatcher(context.executor_,
                   or_throw(client::load_producer_settings(settings_from(context, properties))),
                   hooks, context.executor_.get()) {}

  ~Parts() {
    try {
      dispatcher.with([](Dispatcher& self) { self.close(std::chrono::milliseconds::max()); });
    } catch (...) {
      return;  // Its simulated process has been killed, or its world has ended.
    }
  }

  Expected<> transact(const std::function<Result<void>(client::Producer&)>& step) const {
    return outer(dispatcher.with([&](Dispatcher& self) { return self.transact(step); }));
  }

  const std::vector<Interceptor> interceptors;
  Resident<Dispatcher> dispatcher;
};

Producer::Producer(const Context& context, const Properties& properties, const ProducerHooks& hooks)
    : parts_(std::make_unique<Parts>(context, properties, hooks)) {}

Producer::Producer(Producer&& other) noexcept = default;
Producer& Producer::operator=(Producer&& other) noexcept = default;
Producer::~Producer() = default;

PendingDelivery Producer::send(ProducerRecord record, DeliveryCallback on_delivery) {
  for (const Interceptor& interceptor : parts_->interceptors) {
    if (interceptor.on_send) interceptor.on_send(record);
  }
  const std::shared_ptr<Executor>& executor = parts_->dispatcher.executor();
  Dispatcher& dispatcher = parts_->dispatcher.in_task();
  if (dispatcher.backlog_bytes > most_backlog_bytes && executor->may_wait()) {
    parts_->dispatcher.with(&Dispatcher::await_backlog);
  }
  dispatcher.backlog_bytes += Dispatcher::weight_of(record);

  const auto state = std::make_shared<PendingDelivery::State>();
  state->record = std::move(record);
  state->callback = std::move(on_delivery);
  executor->post([&dispatcher, state](const Env& /*env*/) { dispatcher.take(state); });
  return {executor, state};
}

void Producer::flush() {
  parts_->dispatcher.with([](Dispatcher& self) { self.flush(); });
}

void Producer::close(std::chrono::milliseconds patience) {
  parts_->dispatcher.with([&](Dispatcher& self) { self.close(patience); });
}

Expected<> Producer::init_transactions() {
  return parts_->transact(&client::Producer::init_transactions);
}

Expected<> Producer::begin_transaction() {
  return parts_->transact(&client::Producer::begin_transaction);
}

Expected<> Producer::send_offsets(const Offsets& offsets, const GroupIdentity& member) {
  return parts_->transact([&](client::Producer& producer) {
    return producer.send_offsets(
        inner(offsets), {member.group_id, member.member_id, member.generation, member.instance_id});
  });
}

Expected<> Producer::commit_transaction() {
  return outer(parts_->dispatcher.with(&Dispatcher::commit));
}

Expected<> Producer::abort_transaction() {
  return outer(parts_->dispatcher.with(&Dispatcher::abort));
}

TransactionState Producer::transaction_state() const {
  return static_cast<TransactionState>(parts_->dispatcher.with(&Dispatcher::transaction_state));
}

}  // namespace reprise::inline v1
