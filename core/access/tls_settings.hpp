// The ssl.* settings that brokers and clients share.
#pragma once

#include <span>

#include "core/base/settings.hpp"
#include "core/env/tls.hpp"

namespace reprise {

std::span<const Declared<TlsSettings>> declared_tls_settings();

// Refuses settings that disagree. It opens no file.
Result<TlsSettings> read_tls_settings(const SettingValues& values);

}  // namespace reprise
