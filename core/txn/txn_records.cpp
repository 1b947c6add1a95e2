#include "core/txn/txn_records.hpp"

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"

namespace reprise {
namespace {

constexpr Version txn_key_type = 0;
constexpr Version txn_value_version = 1;

struct TxnLogTopic {
  std::string name;
  std::vector<std::int32_t> partitions;

  void fields(auto& f) {
    f(name);
    f(partitions);
  }
};

struct TxnLogValue {
  // Kafka keeps this in memory only, and so fences a producer that retries across a failover. Its
  // tools skip a tag that they do not know.
  static constexpr std::uint32_t previous_epoch_tag = 10'000;

  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  std::int32_t timeout_ms = 0;
  TxnPhase phase = TxnPhase::empty;
  std::optional<std::vector<TxnLogTopic>> topics;
  Timestamp updated;
  Timestamp started;
  std::optional<ProducerId> previous_id;
  std::optional<ProducerId> next_id;
  std::optional<std::int16_t> transaction_version;
  std::optional<ProducerEpoch> next_epoch;
  std::optional<ProducerEpoch> previous_epoch;

  void fields(auto& f) {
    f(producer_id);
    f(producer_epoch);
    f(timeout_ms);
    f(phase);
    f(topics);
    f(updated);
    f(started);
    f(previous_id, tagged(0, 1));
    f(next_id, tagged(1, 1));
    f(transaction_version, tagged(2, 1));
    f(next_epoch, tagged(3, 1));
    f(previous_epoch, tagged(previous_epoch_tag, 1));
  }
};

Encoding txn_value_encoding(Version version) {
  return {.version = version, .flexible = version >= 1};
}

Bytes txn_key(const std::string& transactional_id) {
  Encoder encoder{{}};
  encoder(txn_key_type);
  encoder(transactional_id);
  return encoder.take_bytes();
}

std::vector<TxnLogTopic> by_topic(const std::set<TopicPartition>& partitions) {
  std::vector<TxnLogTopic> topics;
  for (const auto& [topic, index] : partitions) {
    if (topics.empty() || topics.back().name != topic) topics.push_back({.name = topic});
    topics.back().partitions.push_back(index);
  }
  return topics;
}

TxnLogValue log_value_of(const Transaction& transaction) {
  TxnLogValue value{.producer_id = transaction.producer.id,
                    .producer_epoch = transaction.producer.epoch,
                    .timeout_ms = static_cast<std::int32_t>(transaction.timeout.count()),
                    .phase = transaction.phase,
                    .updated = transaction.updated,
                    .started = transaction.started};
  if (transaction.phase != TxnPhase::empty) value.topics = by_topic(transaction.partitions);
  if (transaction.raised_epoch) value.transaction_version = 2;
  if (transaction.predecessor.known()) {
    value.previous_id = transaction.predecessor.id;
    value.previous_epoch = transaction.predecessor.epoch;
  }
  if (transaction.successor.known()) {
    value.next_id = transaction.successor.id;
    value.next_epoch = transaction.successor.epoch;
  }
  return value;
}

Transaction transaction_of(const TxnLogValue& value) {
  Transaction transaction{.producer = {value.producer_id, value.producer_epoch},
                          .timeout = std::chrono::milliseconds{value.timeout_ms},
                          .phase = value.phase,
                          .raised_epoch = value.transaction_version >= 2,
                          .started = value.started,
                          .updated = value.updated};
  if (value.previous_id && value.previous_epoch) {
    transaction.predecessor = {*value.previous_id, *value.previous_epoch};
  }
  if (value.next_id) {
    transaction.successor = {*value.next_id, value.next_epoch.value_or(ProducerEpoch{0})};
  }
  if (!value.topics) return transaction;
  for (const auto& [name, indexes] : *value.topics) {
    for (const std::int32_t index : indexes) transaction.partitions.insert({name, index});
  }
  return transaction;
}

Result<std::string> read_txn_key(const Bytes& bytes) {
  const Version type = TRY(decode<Version>(bytes, {}));
  if (type != txn_key_type) {
    return fail(ErrorCode::unsupported_version, "a transaction's record has the unknown type {}",
                type);
  }
  return decode<std::string>(bytes.from(sizeof type), {});
}

Result<Transaction> read_txn_value(const Bytes& bytes) {
  const Version version = TRY(decode<Version>(bytes, {}));
  if (version < 0 || version > txn_value_version) {
    return fail(ErrorCode::unsupported_version, "a transaction's record has the unknown version {}",
                version);
  }
  const TxnLogValue value =
      TRY(decode<TxnLogValue>(bytes.from(sizeof version), txn_value_encoding(version)));
  if (value.phase < TxnPhase::empty || value.phase > TxnPhase::complete_abort) {
    return fail(ErrorCode::unsupported_version, "a transaction's record has the unknown state {}",
                static_cast<int>(value.phase));
  }
  return transaction_of(value);
}

}  // namespace

Record txn_record(const std::string& transactional_id, const Transaction& transaction) {
  Encoder encoder{txn_value_encoding(txn_value_version)};
  encoder(txn_value_version);
  encoder(log_value_of(transaction));
  return {.key = txn_key(transactional_id), .value = encoder.take_bytes()};
}

Record txn_tombstone(const std::string& transactional_id) {
  return {.key = txn_key(transactional_id)};
}

Result<TxnRecord> read_txn_record(const Record& record) {
  if (!record.key) return fail(ErrorCode::corrupt_message, "a transaction's record has no key");
  TxnRecord read;
  read.transactional_id = TRY(read_txn_key(*record.key));
  if (record.value) read.transaction = TRY(read_txn_value(*record.value));
  return read;
}

}  // namespace reprise
