#pragma once

#include <optional>
#include <string>

#include "core/ledger/shards.hpp"
#include "core/txn/txn_settings.hpp"

namespace reprise {

// One epoch of the producer that holds a transactional id.
struct TxnProducer {
  std::string transactional_id;
  ProducerId id;
  ProducerEpoch epoch;

  void fields(auto& f) {
    f(transactional_id);
    f(id);
    f(epoch);
  }
};

// In the first, a producer enlists partitions itself, and keeps its epoch. In the second, which is
// KIP-890's, writing enlists a partition, and every transaction has an epoch of its own.
enum class TxnProtocol : std::int8_t { first = 1, second = 2 };

// One broker's part in transactions: it coordinates some, and ends others' in its partitions.
class Transactions {
 public:
  // Serves other brokers on the host's peers.
  Transactions(const CoordinatorHost& host, const TxnSettings& settings);

  void on_metadata(bool topics_changed);

  // What the producer needs to write to a partition that this broker leads: nothing, if its
  // transaction is open there already. Otherwise it asks the coordinator, wherever that is, and
  // waits.
  Result<std::optional<Voucher>> vouch(const Replica& replica, const TxnProducer& producer,
                                       TxnProtocol protocol);
};

}  // namespace reprise
