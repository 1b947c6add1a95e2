#include "real/cli/sim_flags.hpp"

#include <algorithm>
#include <thread>

#include "core/base/text.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::cli {

Error bad_flag(std::string_view flag, std::string_view value, std::string_view wanted) {
  return fail(ErrorCode::invalid_config, "{} cannot be {}: write {}", flag, quote(value), wanted);
}

Result<std::size_t> read_jobs(const std::optional<std::string>& text) {
  if (!text) return std::size_t{std::max(std::thread::hardware_concurrency(), 1U)};
  const std::optional<std::int64_t> jobs = parse_integer(*text);
  if (jobs && *jobs >= 1 && *jobs <= 1000) return static_cast<std::size_t>(*jobs);
  return bad_flag("--jobs", *text, "a whole number from 1 to 1000");
}

Result<Duration> read_time_limit(const std::string& text) {
  const std::optional<Duration> limit = sim::parse_duration(text);
  if (!limit) return bad_flag("--for", text, "a time, as in 30s or 10m");
  return *limit;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=:,+@";
  if (!word.empty() && word.find_first_not_of(plain) == word.npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string{letter};
  return quoted + "'";
}

}  // namespace reprise::cli
