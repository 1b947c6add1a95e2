#pragma once

#include <string_view>

#include "core/base/result.hpp"

namespace reprise::cli {

inline constexpr int exit_fine = 0;
// A guarantee was broken, or the operation failed.
inline constexpr int exit_failed = 1;
// Bad usage, settings or scenario file.
inline constexpr int exit_bad_input = 2;

// Says why on stderr, and returns the status.
int give_up(int status, std::string_view reason);

// The same if it has failed. invalid_config is bad input.
int exit_status_of(const Result<void>& outcome);

}  // namespace reprise::cli
