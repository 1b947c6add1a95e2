// The files in which commands leave their results.
#pragma once

#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace reprise::cli {

// For use before the work begins. It leaves the file as it was.
Result<void> check_writable(const std::string& path);
Result<void> make_output_folder(const std::string& path);
Result<void> write_output(const std::string& path, std::string_view text);

}  // namespace reprise::cli
