// What a coordinator knows of one transactional id, and the rules by which that changes.
//
//   empty ---> ongoing ---> prepare_commit ---> complete_commit ---> ongoing ...
//                     '---> prepare_abort  ---> complete_abort  ---> empty ...
//
// It is a plain value. Each change is one record in the ledger, and the last record says it all.
#pragma once

#include <chrono>
#include <set>
#include <span>
#include <string_view>

#include "core/base/ids.hpp"
#include "core/base/result.hpp"

namespace reprise {

struct ProducerIdentity {
  ProducerId id;
  ProducerEpoch epoch;

  bool known() const { return id.known(); }
  bool operator==(const ProducerIdentity&) const = default;
};

// In the first, a producer enlists partitions itself, and keeps its epoch. In the second, which is
// KIP-890's, writing enlists a partition, and every transaction has an epoch of its own.
enum class TxnProtocol : std::int8_t { first = 1, second = 2 };

// Numbered as in Kafka's records.
enum class TxnPhase : std::int8_t {
  empty = 0,
  ongoing = 1,
  prepare_commit = 2,
  prepare_abort = 3,
  complete_commit = 4,
  complete_abort = 5,
};

// As Kafka spells it: "PrepareCommit".
std::string_view name_of(TxnPhase phase);

// What a change may need from outside.
struct TxnOccasion {
  Timestamp now;
  // One that nobody has had. It is given whenever Transaction::needs_fresh_identity().
  ProducerIdentity fresh;
};

// A refusal changes nothing. The one exception is named at init().
struct Transaction {
  // One more is left for the markers that end its last transaction.
  static constexpr ProducerEpoch last_epoch{32'766};

  // Whose markers end the transaction.
  ProducerIdentity producer;
  // Takes over after those markers, if they have used up the epochs.
  ProducerIdentity successor;
  // What the holder was before, for as long as it may not have heard of the change.
  ProducerIdentity predecessor;
  std::chrono::milliseconds timeout{};
  TxnPhase phase = TxnPhase::empty;
  // Whether the epoch was raised to end the last transaction.
  bool raised_epoch = false;
  std::set<TopicPartition> partitions;
  Timestamp started;
  Timestamp updated;

  // Who may begin the next transaction.
  ProducerIdentity holder() const { return successor.known() ? successor : producer; }
  Result<void> check_holder(ProducerIdentity asker) const;
  // The outcome is decided, and some markers may be missing.
  bool is_ending() const;
  bool commits() const;
  bool needs_fresh_identity() const;

  // Hands the id to a producer: a new one, or the one that says it was `claimed`. If a transaction
  // is open, this aborts it and fails with concurrent_transactions.
  Result<void> init(ProducerIdentity claimed, std::chrono::milliseconds new_timeout,
                    const TxnOccasion& occasion);

  Result<void> enlist(ProducerIdentity asker, std::span<const TopicPartition> more, Timestamp now);
  // Fails with transaction_abortable unless all are in the open transaction.
  Result<void> verify(ProducerIdentity asker, std::span<const TopicPartition> wanted) const;

  // Decides the outcome, or agrees with a request that repeats the decision.
  Result<void> end(ProducerIdentity asker, bool commit, TxnProtocol protocol,
                   const TxnOccasion& occasion);
  // Aborts the open transaction. Its producer may go on after init().
  void time_out(const TxnOccasion& occasion);
  // Every marker is committed.
  void complete(Timestamp now);

  bool operator==(const Transaction&) const = default;

 private:
  Result<void> check_not_ending() const;
  Result<void> agree_with_outcome(bool commit) const;
  void decide(bool commit, bool raise_epoch, const TxnOccasion& occasion);
};

}  // namespace reprise
