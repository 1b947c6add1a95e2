#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "core/env/scope.hpp"
#include "net/client/accumulator.hpp"
#include "net/client/brokers.hpp"
#include "net/client/delivery.hpp"
#include "net/client/group.hpp"
#include "net/client/sender.hpp"
#include "net/client/transaction.hpp"

namespace reprise::client {

class Transactor;

// Gathers records into batches, and delivers those in the background. It belongs to tasks.
// Destroying it abandons what is undelivered, and calls nobody: flush() first.
class Producer {
 public:
  Producer(const Env& env, ProducerSettings settings);
  ~Producer();

  // Waits only for the topic's first metadata and for room in the buffer, up to max.block.ms.
  // After an error the record is certainly not written, and `on_delivery` is not called.
  Result<void> send(ProducerRecord record, OnDelivery on_delivery = {});
  // For a record that has been waiting elsewhere.
  Result<void> send(ProducerRecord record, OnDelivery on_delivery, Instant deadline);
  // Has its metadata looked up, ahead of a send().
  void expect_topic(const std::string& topic);
  Result<std::int32_t> await_partition_count(const std::string& topic, Instant deadline);

  // Waits until every record has been delivered or has failed.
  void flush();
  [[nodiscard]] Flushing hurry() { return Flushing{accumulator_}; }

  // With a transactional.id, every record belongs to a transaction. These are for one task at a
  // time, and each retries for up to max.block.ms. transaction_state() says what to do next.
  //
  // Fences earlier producers with the same id, and ends what they left open.
  Result<void> init_transactions();
  Result<void> begin_transaction();
  // If this fails, or the delivery of any record does, the transaction cannot commit.
  Result<void> send_offsets(const GroupOffsets& offsets, const GroupMember& member);
  // Delivers the records first.
  TransactionEnd commit_transaction();
  // Records that have not been sent yet fail.
  TransactionEnd abort_transaction();

  TransactionState transaction_state() const;
  // Of transactions: 1 or 2, once they are initialised.
  int transaction_version() const;
  // The id and epoch of the transaction that is open, or of the next.
  ProducerSequence transaction_identity() const;

 private:
  struct Sticky {
    std::int32_t partition = 0;
    std::int64_t bytes_left = 0;
  };

  Result<std::int32_t> choose_partition(const ProducerRecord& record, std::int64_t size,
                                        Instant deadline);
  void keep_informed();
  void await_need_for_metadata();
  bool is_kept_waiting() const;
  bool needs_identity() const;
  bool lacks_a_route() const;
  Result<void> refresh_metadata();
  void start_senders();
  Result<void> acquire_identity();
  void expire_batches();

  const Env& env_;
  const ProducerSettings settings_;
  Brokers brokers_;
  Accumulator accumulator_;
  std::set<std::string> topics_;
  std::map<std::string, std::int32_t> partition_counts_;  // As last heard.
  std::map<std::string, Sticky> sticky_;
  std::map<NodeId, Sender> senders_;
  std::unique_ptr<Transactor> transactor_;
  Scope tasks_{env_};
};

}  // namespace reprise::client
