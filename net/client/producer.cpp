#include "net/client/producer.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/client/partitioner.hpp"
#include "net/client/transactor.hpp"
#include "net/wire/init_producer_id.hpp"

namespace reprise::client {
namespace {

Error no_transactional_id() {
  return {ErrorCode::invalid_config, "transactions need a transactional.id"};
}

}  // namespace

Producer::Producer(const Env& env, ProducerSettings settings)
    : env_(env), settings_(std::move(settings)), brokers_(env, settings_.client) {
  if (settings_.transactional_id) {
    transactor_ = std::make_unique<Transactor>(env_, settings_, brokers_, accumulator_);
    tasks_.spawn([this] { transactor_->run(); });
  }
  tasks_.spawn([this] { keep_informed(); });
  tasks_.spawn([this] { expire_batches(); });
}

Producer::~Producer() = default;

Result<void> Producer::send(ProducerRecord record, OnDelivery on_delivery) {
  return send(std::move(record), std::move(on_delivery), env_.clock.after(settings_.max_block));
}

Result<void> Producer::send(ProducerRecord record, OnDelivery on_delivery, Instant deadline) {
  if (transactor_) TRY(transactor_->expect(TransactionState::open));
  Record content{.timestamp = record.timestamp.known() ? record.timestamp : env_.clock.wall(),
                 .key = record.key,
                 .value = std::move(record.value),
                 .headers = std::move(record.headers)};
  const std::int64_t size = size_in_batch(content);
  if (size > std::min(settings_.max_request_size, settings_.buffer_memory)) {
    return fail(ErrorCode::message_too_large,
                "a record of {} bytes exceeds max.request.size or buffer.memory", size);
  }

  const std::int32_t index = TRY(choose_partition(record, size, deadline));
  const auto has_room = [&] { return accumulator_.bytes() + size <= settings_.buffer_memory; };
  if (!wait_until(env_, accumulator_.progress, deadline, has_room)) {
    return Error{ErrorCode::request_timed_out, "buffer.memory stayed full for max.block.ms"};
  }

  const TopicPartition partition{std::move(record.topic), index};
  if (transactor_) on_delivery = TRY(transactor_->include(partition, std::move(on_delivery)));
  PartitionQueue& queue =
      accumulator_.queues.try_emplace(partition, settings_, accumulator_.identity, index)
          .first->second;
  if (queue.append(std::move(content), std::move(on_delivery), env_.clock.now())) {
    if (!brokers_.metadata().route(partition)) accumulator_.want_metadata();
    accumulator_.sendable.notify();
  }
  return {};
}

void Producer::flush() {
  const Flushing flushing{accumulator_};
  wait(env_, accumulator_.progress, [&] { return accumulator_.bytes() == 0; });
}

Result<void> Producer::init_transactions() {
  return transactor_ ? transactor_->init() : no_transactional_id();
}

Result<void> Producer::begin_transaction() {
  return transactor_ ? transactor_->begin() : no_transactional_id();
}

Result<void> Producer::send_offsets(const GroupOffsets& offsets, const GroupMember& member) {
  return transactor_ ? transactor_->send_offsets(offsets, member) : no_transactional_id();
}

TransactionEnd Producer::commit_transaction() {
  return transactor_ ? transactor_->commit() : TransactionEnd{.error = no_transactional_id()};
}

TransactionEnd Producer::abort_transaction() {
  return transactor_ ? transactor_->abort() : TransactionEnd{.error = no_transactional_id()};
}

TransactionState Producer::transaction_state() const {
  return transactor_ ? transactor_->state() : TransactionState::uninitialised;
}

int Producer::transaction_version() const {
  return transactor_ ? transactor_->version() : 0;
}

ProducerSequence Producer::transaction_identity() const {
  return transactor_ ? accumulator_.identity.peek() : ProducerSequence{};
}

void Producer::expect_topic(const std::string& topic) {
  if (topics_.insert(topic).second) accumulator_.want_metadata();
}

Result<std::int32_t> Producer::await_partition_count(const std::string& topic, Instant deadline) {
  if (!partition_counts_.contains(topic)) {
    topics_.insert(topic);
    accumulator_.want_metadata();
    wait_until(env_, accumulator_.progress, deadline, [&] {
      const ErrorCode code = brokers_.metadata().topic(topic).code();
      return partition_counts_.contains(topic) || !is_retriable(code) || brokers_.refusal();
    });
  }
  if (partition_counts_.contains(topic)) return partition_counts_.at(topic);
  topics_.erase(topic);
  if (brokers_.refusal()) return *brokers_.refusal();
  return TRY(brokers_.metadata().topic(topic))->partitions();
}

// Records with no key stick to one partition for a batch's worth of bytes.
Result<std::int32_t> Producer::choose_partition(const ProducerRecord& record, std::int64_t size,
                                                Instant deadline) {
  const std::int32_t count = TRY(await_partition_count(record.topic, deadline));
  if (record.partition) {
    if (*record.partition >= 0 && *record.partition < count) return *record.partition;
    accumulator_.want_metadata();
    return fail(ErrorCode::unknown_topic_or_partition, "topic {} has no partition {}",
                quote(record.topic), *record.partition);
  }
  if (record.key && !settings_.ignores_keys) return partition_of(record.key->view(), count);

  Sticky& sticky = sticky_[record.topic];
  if (sticky.bytes_left <= 0 || sticky.partition >= count) {
    sticky = {static_cast<std::int32_t>(env_.random.between(0, count - 1)), settings_.batch_size};
  }
  sticky.bytes_left -= size;
  return sticky.partition;
}

void Producer::keep_informed() {
  std::int64_t failures = 0;
  while (true) {
    await_need_for_metadata();
    const std::set<std::string> asked_about = topics_;
    Result<void> outcome = refresh_metadata();
    if (outcome && needs_identity()) outcome = acquire_identity();
    if (!outcome) brokers_.turn_to_another();
    if (brokers_.refusal()) accumulator_.progress.notify();
    accumulator_.sendable.notify();

    const bool satisfied = outcome && !lacks_a_route();
    if (!satisfied) accumulator_.metadata_wanted = true;
    failures = satisfied ? 0 : failures + 1;
    if (!accumulator_.metadata_wanted) continue;
    // A new topic does not wait out the pause that another has earned.
    wait_until(env_, accumulator_.needs_care, env_.clock.now() + brokers_.backoff(failures),
               [&] { return !std::ranges::includes(asked_about, topics_); });
  }
}

void Producer::await_need_for_metadata() {
  const Instant too_old_at = env_.clock.after(settings_.client.metadata_max_age);
  const auto is_asked_for = [&] { return accumulator_.metadata_wanted || needs_identity(); };
  while (env_.clock.now() < too_old_at) {
    const Instant look_at = std::min(too_old_at, env_.clock.after(Brokers::patience));
    if (wait_until(env_, accumulator_.needs_care, look_at, is_asked_for)) return;
    if (is_kept_waiting()) return;
  }
}

// Nothing has failed yet, but a leader that is silent may have been replaced.
bool Producer::is_kept_waiting() const {
  const Instant long_ago = env_.clock.now() - settings_.linger - Brokers::patience;
  return std::ranges::any_of(accumulator_.queues, [&](const auto& entry) {
    return entry.second.has_batch_from_before(long_ago);
  });
}

bool Producer::needs_identity() const {
  return settings_.idempotent && !transactor_ && !accumulator_.identity.known();
}

bool Producer::lacks_a_route() const {
  for (const std::string& topic : topics_) {
    if (!partition_counts_.contains(topic)) return true;
  }
  return std::ranges::any_of(accumulator_.queues, [&](const auto& entry) {
    return !entry.second.empty() && !brokers_.metadata().route(entry.first);
  });
}

Result<void> Producer::refresh_metadata() {
  accumulator_.metadata_wanted = false;
  start_senders();  // A leader hint may have named a new broker.
  TRY(brokers_.seek_news(topics_));
  for (const std::string& topic : topics_) {
    const Result<const TopicLayout*> layout = brokers_.metadata().topic(topic);
    if (layout) partition_counts_[topic] = (*layout)->partitions();
  }
  start_senders();
  accumulator_.progress.notify();
  return {};
}

void Producer::start_senders() {
  for (const auto& [id, address] : brokers_.metadata().brokers()) {
    const auto [entry, is_new] =
        senders_.try_emplace(id, env_, settings_, brokers_, accumulator_, id);
    if (is_new) tasks_.spawn([&sender = entry->second] { sender.run(); });
  }
}

Result<void> Producer::acquire_identity() {
  const auto response = TRY(brokers_.call_any(wire::InitProducerIdRequest{}));
  if (response.error != ErrorCode::none) return Error{response.error, "no producer id was given"};
  accumulator_.identity.assume(response.producer_id, response.producer_epoch);
  return {};
}

// A batch that is made later also expires later, so nothing needs to wake this task.
void Producer::expire_batches() {
  while (true) {
    Instant next = env_.clock.after(settings_.delivery_timeout);
    for (auto& [partition, queue] : accumulator_.queues) {
      next = std::min(next, queue.expire(env_.clock.now()).value_or(next));
    }
    accumulator_.progress.notify();
    accumulator_.sendable.notify();
    sleep_until(env_, next);
  }
}

}  // namespace reprise::client
