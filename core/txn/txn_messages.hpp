// What coordinators and the leaders of partitions ask of each other.
#pragma once

#include <string>
#include <vector>

#include "core/peer/peers.hpp"
#include "core/record/marker.hpp"
#include "core/txn/transaction.hpp"

namespace reprise {

// One epoch of the producer that holds a transactional id.
struct TxnProducer {
  std::string transactional_id;
  ProducerId id;
  ProducerEpoch epoch;

  ProducerIdentity identity() const { return {id, epoch}; }

  void fields(auto& f) {
    f(transactional_id);
    f(id);
    f(epoch);
  }
};

struct VouchResponse {
  LeaderEpoch coordinator_epoch;

  void fields(auto& f) { f(coordinator_epoch); }
};

// From a leader, before a transaction's first write. It succeeds if all of the partitions are in
// the transaction, and that is committed. In the second protocol, it puts them there.
struct VouchRequest {
  static constexpr PeerApi api{10'300, "Vouch"};
  using Response = VouchResponse;

  TxnProducer producer;
  TxnProtocol protocol = TxnProtocol::first;
  std::vector<PartitionId> partitions;

  void fields(auto& f) {
    f(producer);
    f(protocol);
    f(partitions);
  }
};

struct MarkerOrder {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  Marker marker;
  bool raised_epoch = false;
  // If it is known, the marker is in the log already, and only its commit is awaited.
  Offset appended_at;

  void fields(auto& f) {
    f(partition);
    f(leader_epoch);
    f(marker);
    f(raised_epoch);
    f(appended_at);
  }
};

struct MarkerReceipt {
  // None once the marker is committed.
  ErrorCode error = ErrorCode::none;
  Offset appended_at;

  void fields(auto& f) {
    f(error);
    f(appended_at);
  }
};

struct MarkersResponse {
  std::vector<MarkerReceipt> receipts;  // One for each order.

  void fields(auto& f) { f(receipts); }
};

// Rises with every request for markers that a broker sends, across its restarts too.
struct MarkersSerial {
  BrokerEpoch life;
  std::int64_t number = 0;

  void fields(auto& f) {
    f(life);
    f(number);
  }
  auto operator<=>(const MarkersSerial&) const = default;
};

struct MarkersRequest {
  static constexpr PeerApi api{10'301, "Markers"};
  using Response = MarkersResponse;

  NodeId sender;
  MarkersSerial serial;
  std::vector<MarkerOrder> orders;

  void fields(auto& f) {
    f(sender);
    f(serial);
    f(orders);
  }
};

}  // namespace reprise
