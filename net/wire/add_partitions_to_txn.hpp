#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

// What became of one partition in a request about a transaction.
struct TxnPartitionOutcome {
  std::int32_t index = 0;
  ErrorCode error = ErrorCode::none;

  void fields(auto& f) {
    f(index);
    f(error);
  }
};

// Up to version 3, which producers send, a request is about one transaction. From version 4, which
// Kafka's brokers send, it is about a list of them.
struct AddPartitionsToTxnResponse {
  using Partition = TxnPartitionOutcome;
  using Topic = NamedTopic<Partition>;

  struct Transaction {
    std::string transactional_id;
    std::vector<Topic> topics;

    void fields(auto& f) {
      f(transactional_id);
      f(topics);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<Transaction> transactions;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error, since(4));
    f(transactions, since(4));
    f(topics, until(3));
  }
};

struct AddPartitionsToTxnRequest {
  static constexpr Api api{
      .key = 24, .name = "AddPartitionsToTxn", .versions = {0, 5}, .flexible_from = 3};
  using Response = AddPartitionsToTxnResponse;

  static constexpr Version producer_fenced_from = 2;
  static constexpr Version newest_for_producers = 3;

  using Topic = NamedTopic<std::int32_t>;

  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id;
    ProducerEpoch producer_epoch;
    // Whether to add nothing, and only ask if the partitions are in the transaction.
    bool verify_only = false;
    std::vector<Topic> topics;

    void fields(auto& f) {
      f(transactional_id);
      f(producer_id);
      f(producer_epoch);
      f(verify_only);
      f(topics);
    }
  };

  std::vector<Transaction> transactions;
  std::string transactional_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(transactions, since(4));
    f(transactional_id, until(3));
    f(producer_id, until(3));
    f(producer_epoch, until(3));
    f(topics, until(3));
  }
};

}  // namespace reprise::wire
