#include "real/commands/settings_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/base/properties.hpp"
#include "core/base/text.hpp"

namespace reprise::cli {

Result<std::vector<SettingAssignment>> settings_from_file(const std::string& path) {
  constexpr std::streamsize most_bytes = 1024 * 1024;
  std::ifstream file{path, std::ios::binary};
  std::string content(most_bytes, '\0');
  if (file.read(content.data(), most_bytes)) {
    return fail(ErrorCode::invalid_config, "{} is too large to be a properties file", path);
  }
  if (!file.eof()) {
    return fail(ErrorCode::invalid_config,
                "cannot read {}: {}; name a properties file, or none for the defaults", quote(path),
                std::generic_category().message(errno));
  }
  content.resize(static_cast<std::size_t>(file.gcount()));
  return parse_properties(content, path);
}

}  // namespace reprise::cli
