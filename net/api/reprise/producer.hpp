#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <reprise/context.hpp>
#include <reprise/expected.hpp>
#include <reprise/records.hpp>

namespace reprise::inline v1 {

// What became of a record.
struct Delivery {
  std::optional<ClientError> error{};
  bool maybe_written = false;  // A record that failed may be in the log all the same.
  Partition partition{};       // Its index is -1 if none was chosen.
  std::int64_t offset = -1;    // Also -1 with acks=0.
  std::int64_t timestamp = -1;
};

// These two run in the background, one at a time. They may send(). They must not wait for
// anything, nor hold the last reference to a client.
using DeliveryCallback = std::function<void(const Delivery&)>;
using Partitioner = std::function<std::int32_t(const ProducerRecord&, std::int32_t partitions)>;

// The partition that Kafka's Java producer picks for a key.
std::int32_t murmur2_partition(std::string_view key, std::int32_t partitions);
// Each record of a topic goes to the next partition, whatever its key.
Partitioner round_robin_partitioner();

// Either may be left out.
struct Interceptor {
  std::function<void(ProducerRecord&)> on_send{};  // In the thread that sends.
  DeliveryCallback on_delivery{};
};

struct ProducerHooks {
  // Left out: murmur2 of the key. Records with no key, or all with partitioner.ignore.keys=true,
  // stick to one partition for a batch's worth of bytes.
  Partitioner partitioner{};
  std::vector<Interceptor> interceptors{};
};

// A Delivery that is yet to be known. Dropping it does not stop the record.
class PendingDelivery {
 public:
  bool is_ready() const;
  Delivery wait() const;
  // Waits, and throws ClientException if the record failed.
  Delivery value() const;

 private:
  friend class Dispatcher;
  friend class Producer;
  struct State;

  PendingDelivery(std::shared_ptr<Executor> executor, std::shared_ptr<State> state);

  std::shared_ptr<Executor> executor_;
  std::shared_ptr<State> state_;
};

enum class TransactionState {
  uninitialised,  // Call init_transactions(), again if it ran out of time.
  ready,          // For begin_transaction().
  open,
  must_abort,  // It will never commit. Call abort_transaction(), again if it ran out of time.
  in_doubt,    // A commit ran out of time. Only commit_transaction() can tell what became of it.
  // Nothing more can be done with the producer in these two. A new one settles what it left.
  fenced,  // By a producer with the same transactional.id, or by transaction.timeout.ms.
  broken,
};

// Any number of threads may send and flush. Transactions are for one at a time, and close() for
// when the others are done.
class Producer {
 public:
  // Throws ClientException if a setting is unknown or wrong. Connects only when it has to.
  explicit Producer(const Context& context, const Properties& properties = {},
                    const ProducerHooks& hooks = {});
  Producer(Producer&& other) noexcept;
  Producer& operator=(Producer&& other) noexcept;
  // Closes it.
  ~Producer();

  // Returns at once, unless buffer.memory is full or the topic's metadata keeps many records
  // waiting. Every failure is told through the Delivery, exactly once.
  PendingDelivery send(ProducerRecord record, DeliveryCallback on_delivery = {});

  template <class Key, class Value>
  PendingDelivery send(const std::string& topic, const Key& key, const Value& value) {
    return send({.topic = topic, .key = serialize(key), .value = serialize(value)});
  }

  // Until every record that was sent before has been delivered or has failed.
  void flush();
  // Flushes, or aborts the open transaction. Records that need longer than `patience` fail.
  void close(std::chrono::milliseconds patience = std::chrono::milliseconds::max());

  // With a transactional.id, every record belongs to a transaction. Each of these retries for up to
  // max.block.ms. After an error, transaction_state() says what to do next.
  //
  // Fences earlier producers with the same id, and ends what they left open.
  Expected<> init_transactions();
  Expected<> begin_transaction();
  Expected<> send_offsets(const Offsets& offsets, const GroupIdentity& member);
  // Delivers the records first, and fails if any of them does.
  Expected<> commit_transaction();
  Expected<> abort_transaction();
  TransactionState transaction_state() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::inline v1
