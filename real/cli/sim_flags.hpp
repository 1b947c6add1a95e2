// The flags that several `reprise sim` commands have.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/result.hpp"
#include "core/env/clock.hpp"

namespace reprise::cli {

Error bad_flag(std::string_view flag, std::string_view value, std::string_view wanted);

// One for each core, if none is given.
Result<std::size_t> read_jobs(const std::optional<std::string>& text);
Result<Duration> read_time_limit(const std::string& text);

// As it must be typed for a shell to pass it on unchanged.
std::string shell_word(const std::string& word);

}  // namespace reprise::cli
