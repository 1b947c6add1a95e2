#pragma once

#include <span>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct TxnSettings {};

std::span<const Declared<TxnSettings>> declared_txn_settings();

}  // namespace reprise
