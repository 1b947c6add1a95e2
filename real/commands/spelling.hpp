// How arguments spell things. Each fails with invalid_config, saying what would do.
#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "net/admin/offset_reset.hpp"

namespace reprise::cli {

// "500ms", "30s", "10m", "2h", "7d"
Result<std::chrono::milliseconds> parse_period(std::string_view text);

// "2025-01-31T09:30:00+01:00", "2025-01-31", "@1738315800000", or a period before `now`.
Result<Timestamp> parse_time(std::string_view text, Timestamp now);

// "earliest", "latest", an offset or a time.
Result<admin::ResetTarget> parse_log_position(std::string_view text, Timestamp now);

// Each is "orders" or "orders:0,2".
Result<std::vector<admin::TopicChoice>> parse_topics(const std::vector<std::string>& texts);

// Each is NAME=VALUE.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;
Result<NamedTexts> parse_pairs(std::string_view flag, const std::vector<std::string>& texts);

Result<Address> parse_host_and_port(std::string_view text);

}  // namespace reprise::cli
