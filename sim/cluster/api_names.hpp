// Kafka's APIs and those between nodes, by the names that scenarios use: "Produce".
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"

namespace reprise::sim {

// Of a request with this key, whose frame came in these pieces. Empty if no node serves it. What is
// asked of the controller shares one key, and goes by the name of the change: "ChangeIsrs".
std::string_view api_name(std::int16_t key, std::span<const Bytes> frame);
std::vector<std::string_view> api_names();

}  // namespace reprise::sim
