#include "real/cli/node_options.hpp"

#include <fmt/format.h>

#include "real/cli/setting_sources.hpp"

namespace reprise::cli {

Result<LoadedSettings> gather_settings(const NodeOptions& options) {
  std::vector<SettingAssignment> assignments;
  if (options.file) assignments = TRY(settings_from_file(*options.file));
  const bool file_is_empty = options.file && assignments.empty();
  std::vector<std::string> variables;
  for (const SettingAssignment& variable : settings_from_environment()) {
    assignments.push_back(variable);
    variables.push_back(variable.origin);
  }
  for (const SettingAssignment& flag : TRY(settings_from_flags(options.overrides))) {
    assignments.push_back(flag);
  }
  LoadedSettings loaded = TRY(load_broker_settings(assignments));
  if (file_is_empty) loaded.warnings.push_back(*options.file + " holds no setting");
  if (!variables.empty()) {
    loaded.notices.insert(loaded.notices.begin(),
                          fmt::format("read from the environment: {}", fmt::join(variables, ", ")));
  }
  return loaded;
}

}  // namespace reprise::cli
