#include "core/txn/txn_settings.hpp"

namespace reprise {
namespace {

constexpr Declared<TxnSettings> txn_table[] = {
    {into<&TxnSettings::timeout_check_interval>,
     {.name = "transaction.abort.timed.out.transaction.cleanup.interval.ms",
      .type = SettingType::int32,
      .fallback = "10000",
      .least = 1,
      .meaning = "How often a coordinator aborts the transactions that have run out of time."}},
    {into<&TxnSettings::max_bytes>,
     {.name = TxnSettings::max_bytes_name,
      .type = SettingType::int64,
      .fallback = "1073741824",
      .least = 1,
      .meaning = "The memory for a broker's transactional ids. From this on it refuses new ones, "
                 "and from twice this, further partitions in transactions."}},
    {into<&TxnSettings::max_timeout>,
     {.name = "transaction.max.timeout.ms",
      .type = SettingType::int32,
      .fallback = "900000",
      .least = 1,
      .meaning = "The longest transaction.timeout.ms that a producer may ask for."}},
    {into<&TxnSettings::expiry_check_interval>,
     {.name = "transaction.remove.expired.transaction.cleanup.interval.ms",
      .type = SettingType::int32,
      .fallback = "3600000",
      .least = 1,
      .meaning = "How often a coordinator forgets the transactional ids that have expired."}},
    {into<&TxnSettings::id_lifetime>,
     {.name = "transactional.id.expiration.ms",
      .type = SettingType::int32,
      .fallback = "604800000",
      .least = 1,
      .meaning = "How long a transactional id is remembered after its last use."}},
};

}  // namespace

std::span<const Declared<TxnSettings>> declared_txn_settings() {
  return txn_table;
}

}  // namespace reprise
