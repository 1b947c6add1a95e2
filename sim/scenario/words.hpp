// How scenarios and the command line spell things.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.hpp"
#include "core/env/clock.hpp"
#include "core/env/safeguards.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// "250ms", "1.5s", "10m". The units are ns, us, ms, s, m and h.
std::optional<Duration> parse_duration(std::string_view text);
// The same, or with a minus before it.
std::optional<Duration> parse_offset(std::string_view text);
// In the largest unit that keeps it whole.
std::string format_duration(Duration duration);

std::optional<std::uint64_t> parse_seed(std::string_view text);

// The word's place among `known`, or an error with the nearest: "\"crush\" is no fault; did ...".
Result<std::size_t> find_word(std::string_view word, std::span<const std::string_view> known,
                              std::string_view what);

Result<Safeguard> find_safeguard(std::string_view name);
std::string_view name_of(Safeguard safeguard);
// "leader:orders-0"
std::string name_of(const Target& target);

}  // namespace reprise::sim
