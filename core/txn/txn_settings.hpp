#pragma once

#include <chrono>
#include <span>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct TxnSettings {
  static constexpr std::string_view max_bytes_name = "transaction.coordinator.max.bytes";

  std::int64_t max_bytes = 0;
  std::chrono::milliseconds max_timeout{};
  std::chrono::milliseconds timeout_check_interval{};
  std::chrono::milliseconds id_lifetime{};
  std::chrono::milliseconds expiry_check_interval{};
};

std::span<const Declared<TxnSettings>> declared_txn_settings();

}  // namespace reprise
