#include "real/cli/exit_status.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace reprise::cli {

int give_up(int status, std::string_view reason) {
  fmt::print(stderr, "reprise: {}\n", printable(reason));
  return status;
}

int exit_status_of(const Result<void>& outcome) {
  if (outcome) return exit_fine;
  const bool is_bad_input = outcome.code() == ErrorCode::invalid_config;
  return give_up(is_bad_input ? exit_bad_input : exit_failed, outcome.error().message);
}

}  // namespace reprise::cli
