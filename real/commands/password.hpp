#pragma once

#include <string>

#include "real/commands/command.hpp"

namespace reprise::cli {

// The first line of --password-file or of standard input. A terminal is asked twice, without echo.
Result<std::string> read_password(const Arguments& arguments);

}  // namespace reprise::cli
