// The records of __transaction_state, in Kafka's layout.
#pragma once

#include <optional>
#include <string>

#include "core/record/records.hpp"
#include "core/txn/transaction.hpp"

namespace reprise {

Record txn_record(const std::string& transactional_id, const Transaction& transaction);
Record txn_tombstone(const std::string& transactional_id);

struct TxnRecord {
  std::string transactional_id;
  std::optional<Transaction> transaction;  // None in a tombstone.
};

Result<TxnRecord> read_txn_record(const Record& record);

}  // namespace reprise
