#include "real/cli/exit_status.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace reprise::cli {

int give_up(int status, std::string_view reason) {
  fmt::print(stderr, "reprise: {}\n", printable(reason));
  return status;
}

}  // namespace reprise::cli
