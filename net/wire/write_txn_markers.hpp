#pragma once

#include "net/wire/add_partitions_to_txn.hpp"

namespace reprise::wire {

struct WriteTxnMarkersResponse {
  using Partition = TxnPartitionOutcome;
  using Topic = NamedTopic<Partition>;

  struct Marker {
    ProducerId producer_id;
    std::vector<Topic> topics;

    void fields(auto& f) {
      f(producer_id);
      f(topics);
    }
  };

  std::vector<Marker> markers;

  void fields(auto& f) { f(markers); }
};

struct WriteTxnMarkersRequest {
  static constexpr Api api{
      .key = 27, .name = "WriteTxnMarkers", .versions = {1, 2}, .flexible_from = 1};
  using Response = WriteTxnMarkersResponse;

  using Topic = NamedTopic<std::int32_t>;

  struct Marker {
    ProducerId producer_id;
    ProducerEpoch producer_epoch;
    bool commits = false;
    std::vector<Topic> topics;
    LeaderEpoch coordinator_epoch;
    // From 2, the epoch was raised to end the transaction.
    std::int8_t transaction_version = 0;

    void fields(auto& f) {
      f(producer_id);
      f(producer_epoch);
      f(commits);
      f(topics);
      f(coordinator_epoch);
      f(transaction_version, since(2));
    }
  };

  std::vector<Marker> markers;

  void fields(auto& f) { f(markers); }
};

}  // namespace reprise::wire
