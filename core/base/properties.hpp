#pragma once

#include <string_view>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise {

// Reads a Java properties file, in UTF-8, Latin-1 or (behind a byte order mark) UTF-16. The
// assignments are in UTF-8 and in the file's order, each with the origin "FILE_NAME:LINE".
Result<std::vector<SettingAssignment>> parse_properties(std::string_view content,
                                                        std::string_view file_name);

}  // namespace reprise
