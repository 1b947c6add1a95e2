#pragma once

#include <vector>

#include "core/access/security.hpp"

namespace reprise::client {

// security.protocol, sasl.* and ssl.*, which every client has.
std::vector<const Setting*> login_settings();

Result<Login> read_login(const SettingValues& values);

}  // namespace reprise::client
