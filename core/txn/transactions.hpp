#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ledger/shards.hpp"
#include "core/txn/txn_messages.hpp"
#include "core/txn/txn_settings.hpp"

namespace reprise {

class TxnShard;

// One broker's part in transactions: it coordinates some, and ends others' in its partitions.
class Transactions {
 public:
  // Serves other brokers on the host's peers.
  Transactions(const CoordinatorHost& host, const TxnSettings& settings);
  ~Transactions();

  void on_metadata(bool topics_changed);

  // As the leader of partitions.

  // What the producer needs to write to a partition that this broker leads: nothing, if its
  // transaction is open there already. Otherwise it asks the coordinator, wherever that is, and
  // waits. Only coordinator_not_available and concurrent_transactions are worth another try.
  Result<std::optional<Voucher>> vouch(const Replica& replica, const TxnProducer& producer,
                                       TxnProtocol protocol);
  // A voucher for each, from one question.
  Result<std::vector<Voucher>> vouch(std::span<const Replica* const> replicas,
                                     const TxnProducer& producer, TxnProtocol protocol);

  // As a coordinator. Each waits until its answer is safe.

  // `claimed` says who the producer was before, if anybody.
  Result<ProducerIdentity> init_producer(const TxnProducer& claimed,
                                         std::chrono::milliseconds timeout);
  // The caller has found the partitions in the image.
  Result<void> enlist(const TxnProducer& producer, std::span<const TopicPartition> partitions);
  // Those in the producer's open transaction.
  Result<std::set<TopicPartition>> enlisted(const TxnProducer& producer);
  // Returns who the producer is from now on.
  Result<ProducerIdentity> end(const TxnProducer& producer, bool commit, TxnProtocol protocol);

  Result<Transaction> describe(const std::string& transactional_id);
  // All that this broker coordinates. `visit` must not wait.
  Result<void> for_each(const std::function<void(const std::string&, const Transaction&)>& visit);

 private:
  struct Parts;

  Result<VouchResponse> ask_coordinator(const VouchRequest& request);
  Result<VouchResponse> answer(const VouchRequest& request);
  Result<std::shared_ptr<TxnShard>> shard_of(const std::string& transactional_id);

  const CoordinatorHost host_;
  const TxnSettings settings_;
  const std::unique_ptr<Parts> parts_;
};

}  // namespace reprise
